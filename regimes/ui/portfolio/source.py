"""The portfolio under study: its controls, its prices, and its result, computed once."""

from collections.abc import Hashable
from dataclasses import astuple, dataclass
from time import time
from typing import Any

import streamlit as st

from regimes.data.listings import Listing, histories
from regimes.data.yahoo.cache import MAX_AGE_SECONDS
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.portfolio.book import Unpriced, open_book
from regimes.market.portfolio.mix import REBALANCE_MONTHS
from regimes.market.portfolio.portfolio import Portfolio, study_portfolio
from regimes.market.settings import Settings
from regimes.ui import controls
from regimes.ui.market.backtest import choose_schedule, choose_trading
from regimes.ui.market.notices import jump_answers
from regimes.ui.market.settings import choose_settings
from regimes.ui.memory import progress_bar, remember
from regimes.ui.portfolio.holdings import choose_holdings
from regimes.ui.reading import FileReading, answers_for
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import KeptFile, upload_files
from regimes.ui.widgets import heading, note

_REBALANCING = {1: "Monthly", 0: "Every bar", 3: "Quarterly", 12: "Yearly"}
_FILES = "A file for each holding, named by its symbol, or one file with several."
_MARKET = "The symbol of a holding, or of any other market that has prices here."
_CURRENCY = "Where prices are known to be in different currencies, they are converted to this."
_REMEDIES = {
    "Sample": "For other holdings, set Prices to Yahoo or Upload in the sidebar.",
    "Upload": "Add a file or a column of that name, ask Yahoo for the rest, or remove the holding.",
}


@dataclass(frozen=True, eq=False)
class Chosen:
    """`source` holds the command-line options that would read the prices."""

    result: Portfolio
    source: dict[str, Any]
    key: Hashable  # changes whenever the result would


def choose_portfolio() -> Chosen:
    """Draws the heading and the controls. Raises InputError until there is a result."""
    heading("Portfolio")
    with st.sidebar:
        read, holdings_file = choose_holdings()
        kind, files, fetch = _choose_prices()
        market = controls.text(
            "Regimes from", "market", placeholder="The portfolio itself", help=_MARKET
        ).strip()
    chosen = choose_settings()
    with st.container(horizontal=True):
        with st.popover("Rebalancing and currency", icon=":material/balance:"):
            months = controls.segments(
                "Rebalance",
                "rebalance",
                _REBALANCING,
                REBALANCE_MONTHS,
                format_func=_REBALANCING.get,
            )
            currency = controls.text(
                "Currency", "currency", placeholder="Automatic", help=_CURRENCY
            )
        trading, schedule = choose_trading(None), choose_schedule()
    holdings, settings = read(), Settings(**chosen)
    if kind == "Sample":
        st.caption("Sample prices of 20 US stocks. For your own holdings, use the sidebar.")
    elif kind == "Upload" and not files:
        raise NothingYet("Drop price files in the sidebar.")

    readings = [_reading(file) for file in files]
    read_key = (kind, tuple(file.digest for file in files), repr(readings), *holdings.symbols)
    listings = [] if kind == "Yahoo" else _listings(files, readings, holdings.symbols, read_key)
    options = {"regimes_from": market or None, "currency": currency.strip() or None}
    hour = time() // MAX_AGE_SECONDS if fetch else None
    key = (read_key, repr((holdings, options, jump_answers())), hour, settings, schedule, months)

    def study() -> Portfolio:
        try:
            with st.spinner("Fetching prices" if fetch else "Matching prices"):
                book = open_book(holdings, listings, fetch=fetch, **options)  # type: ignore[arg-type]
        except Unpriced as error:
            raise InputError(f"{error.cause} {_REMEDIES[kind]}") from error
        with progress_bar("Refitting on past rows only") as progress:
            answered = book.answered(jump_answers())
            return study_portfolio(answered, settings, schedule, trading, months, progress)

    source = {"source": [file.upload.name for file in files], "fetch": fetch or None, **options}
    source["holdings"] = holdings_file
    if readings and all(reading == readings[0] for reading in readings):
        source |= readings[0]
    whole_key = (key, astuple(trading))
    return Chosen(remember("portfolio", whole_key, study), source, whole_key)


def _choose_prices() -> tuple[str, tuple[KeptFile, ...], bool]:
    kinds = ("Sample", "Yahoo", "Upload")
    kind = controls.segments("Prices", "quotes", kinds, "Sample", width="stretch")
    if kind != "Upload":
        return kind, (), kind == "Yahoo"
    files = upload_files("Price files", "watchlist", hint=_FILES)
    return kind, files, controls.toggle("Ask Yahoo for the rest", "fetch")


def _reading(file: KeptFile) -> dict[str, Any]:
    answers = answers_for(file.digest).items()
    return {name: value for name, value in answers if value is not None and name != "symbol"}


def _listings(
    files: tuple[KeptFile, ...], readings: list[dict[str, Any]], held: list[str], key: Hashable
) -> list[Listing]:
    """With a control for the first question that a file leaves open."""
    unread = histories([file.upload for file in files] or None, None, readings, held)
    with st.spinner("Reading the files"):
        listings = remember("portfolio prices", key, lambda: list(unread), keep=1)
    for listing in listings:
        if isinstance(listing.prices, ChoiceNeeded):
            file = files[listing.position]
            note(f"{listing.symbol}: {listing.prices.question}", ":orange[:material/help:]")
            FileReading(file, file.digest, "portfolio file").ask(listing.prices)
            break
    return listings
