"""The market under study: where its prices come from, and its fits, each computed once."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, get_args

import pandas as pd
import streamlit as st

from regimes.data.history.extras import with_extras
from regimes.data.history.prices import Prices
from regimes.data.samples import SAMPLES, sample_prices
from regimes.errors import InputError
from regimes.market.fit.borrowing import Borrowed, borrow, market_settings
from regimes.market.fit.detection import Detection, fit_in_hindsight
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.training import on_ladder
from regimes.market.fit.walk_forward import Schedule, WalkForward, walk
from regimes.market.saved.applying import apply_model, settings_under
from regimes.market.saved.file import read_model
from regimes.market.saved.model import SavedModel
from regimes.market.settings import Settings
from regimes.market.validation.reality import RealityCheck, check_borrowed, reality_check
from regimes.market.validation.track_record import what_followed
from regimes.threads import Progress
from regimes.ui import address, controls
from regimes.ui.market.notices import jump_answers, show_notices
from regimes.ui.market.other_series import choose_other_series, wants_other_series
from regimes.ui.market.reading import read_upload, show_what_was_read
from regimes.ui.market.saved import choose_model_file
from regimes.ui.market.settings import choose_dates, choose_settings
from regimes.ui.market.tickers import fetched
from regimes.ui.memory import Result, progress_bar, remember
from regimes.ui.reading import answers_for
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import KeptFile, keep_files, upload_file
from regimes.ui.widgets import heading

SourceKind = Literal["Sample", "Ticker", "Upload"]
_FILES_HELP = "CSV, Excel or Parquet with a date and a price column. Volume is optional."
_LARGE_ROWS = 100_000
_MOST_ROWS_WALKED_UNASKED = 300_000  # the walk holds a second set of bars and features


@dataclass(frozen=True, eq=False)
class Market:
    """`source` holds the command-line arguments, by option name, that would read these prices."""

    prices: Prices
    settings: Settings
    source: dict[str, Any]
    file: KeptFile | None = None
    saved: SavedModel | None = None  # to apply in place of a fit
    lender: "Market | None" = None  # whose calls stand in for these prices' own
    lag: int | None = None  # of those calls

    @property
    def key(self) -> Hashable:
        """Changes whenever any result would."""
        prices = self.prices
        evidence = (self.file and self.file.digest, prices.evidence.unfinished)
        others = (
            *(extra.digest for extra in prices.extras),
            self.lender and self.lender.key,
            self.lag,
        )
        return prices.digest, evidence, prices.origin, prices.reading_notices, self.settings, others

    @property
    def modelled(self) -> "Market":
        """The market whose rows the model sees."""
        return self.lender or self

    def cached(self, shelf: str, compute: Callable[[], Result], *more: Hashable) -> Result:
        """A result that depends on this market, and on `more`."""
        keep = 1 if len(self.prices.frame) > _LARGE_ROWS else 3
        return remember(shelf, (self.key, *more), compute, keep)

    def slowly(self, label: str, compute: Callable[[Progress], Result], *more: Hashable) -> Result:
        """Like `cached`, with a progress bar."""
        with progress_bar(label) as progress:
            return self.cached(label, lambda: compute(progress), *more)

    def dated(self) -> Prices:
        """The prices between the chosen dates, with the answers about their jumps."""
        start, end, splits = self.settings.start, self.settings.end, self.settings.splits
        return self.cached("dated", lambda: self.prices.answered(splits).between(start, end))

    def detection(self) -> Detection:
        """Regimes in hindsight, or the calls of the saved model."""
        if saved := self.saved:
            return self.cached(
                "applied", lambda: apply_model(saved, self.prices, self.settings), saved
            )
        with st.spinner("Fitting regimes. The first fit after installing compiles the engine."):
            return self.cached("detection", lambda: fit_in_hindsight(self.prices, self.settings))

    def walked(self, schedule: Schedule | None = None) -> WalkForward:
        """Regimes as known at the time."""
        schedule = schedule or Schedule()
        if self.lender:
            calls = self.lender.walked(schedule)
            borrowing = partial(borrow, self.prices, calls, self.settings, self.lag)
            return self.cached("borrowed", borrowing, schedule)
        work = partial(walk, self.prices, self.settings, schedule)
        return self.slowly("Refitting on past rows only", work, schedule)

    def followed(self) -> pd.DataFrame:
        """What followed each call, as it was made at the time."""
        walked = self.walked()
        return self.cached("followed", lambda: what_followed(walked))

    def calls_on_record(self, shown: Labelling) -> Labelling:
        """The calls as known then, unless they take much memory or a search at every refit."""
        rows = shown.study.rows
        cheap = len(rows) <= _MOST_ROWS_WALKED_UNASKED and on_ladder(rows, self.settings)
        if cheap and not (self.saved or self.lender):
            with suppress(InputError):  # too short to walk forward
                return self.walked()
        return shown

    def checked(self) -> RealityCheck:
        """The reality check."""
        if self.lender and isinstance(walked := self.walked(), Borrowed):
            return self.cached("slid", lambda: check_borrowed(walked))
        return self.slowly(
            "Refitting on shuffled histories",
            lambda progress: reality_check(self.prices, self.settings, progress=progress),
        )

    def introduce(self, prefix: str = "") -> None:
        """The page's heading, what was read, and what looks wrong in it."""
        heading(prefix + self.prices.origin.title)
        try:
            prices = self.dated()
        except InputError:  # the controls stay, since another symbol may cover those dates
            show_what_was_read(self.prices, self.prices.digest, self.file)
            raise
        show_what_was_read(prices, self.prices.digest, self.file)
        show_notices(prices, self.prices.digest)


def choose_market(saved_models: bool = False) -> Market:
    """Draws the sidebar. Raises InputError until there are prices."""
    with st.sidebar:
        kind = controls.segments(
            "Prices", "source", get_args(SourceKind), "Sample", width="stretch"
        )
        file = sample = ticker = None
        if kind == "Sample":
            sample = controls.select("Sample", "sample", SAMPLES, format_func=_short_name)
        elif kind == "Ticker":
            ticker = controls.text("Yahoo ticker", "ticker", placeholder="SPY, ^GDAXI, BTC-USD")
        else:
            file = upload_file("Price file", "prices", _FILES_HELP)
    model = choose_model_file() if saved_models else None
    chosen = choose_dates() if model else choose_settings(wants_other_series())

    source: dict[str, Any]
    if sample:
        prices = remember("sample", sample, lambda: sample_prices(sample))
        source = {} if sample == "sp500" else {"sample": sample}
    elif ticker and ticker.strip():
        prices, source = fetched(ticker), {"ticker": ticker.strip()}
    elif file:
        prices, source = read_upload(file), {"source": file.upload.name, **answers_for(file.digest)}
    else:
        wanted = "Type a Yahoo ticker" if kind == "Ticker" else "Drop a price file"
        raise NothingYet(f"{wanted} in the sidebar, or go back to a sample.")
    settings = Settings(**chosen, splits=jump_answers().get(prices.digest))
    if not model:
        return _with_other_series(Market(prices, settings, source, file))
    saved = remember("saved model", model.digest, lambda: read_model(model.upload), keep=1)
    settings = settings_under(saved, prices, settings)
    return Market(prices, settings, source | {"load": model.upload.name}, file, saved)


def _with_other_series(market: Market) -> Market:
    other = choose_other_series(market.prices, market.file)
    market = replace(market, source=market.source | other.source)
    if other.market is None:
        return replace(market, prices=with_extras(market.prices, other.extras))
    answered = replace(
        market_settings(market.settings), splits=jump_answers().get(other.market.digest)
    )
    lender = Market(with_extras(other.market, other.extras), answered, {})
    return replace(market, lender=lender, lag=other.lag)


def open_market(kind: SourceKind, name: str | None, file: KeptFile | None = None) -> None:
    """Go to the Regimes page with a sample, a ticker, or a file and the symbol to read from it."""
    # Without whatever would give another reading than the list's.
    settings: dict[str, object] = {"source": kind, "view": None, "saved": None, "other": None}
    if file:
        keep_files("prices", (file,))
        if name:
            answers_for(file.digest)["symbol"] = name
    else:
        settings[kind.lower()] = name
    address.go("app.py", settings)


def _short_name(sample: str) -> str:
    return SAMPLES[sample].partition(" (")[0]
