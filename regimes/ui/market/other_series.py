"""The sidebar's choice of outside series, and of another market's regimes."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.history.outside import LONGEST_LAG, Extra
from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_prices, read_series
from regimes.data.samples import SAMPLES, sample_prices
from regimes.errors import ChoiceNeeded, InputError
from regimes.ui import address, controls
from regimes.ui.market.tickers import fetched
from regimes.ui.memory import Result, remember
from regimes.ui.reading import FileReading, answers_for
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import KeptFile, upload_file, upload_files
from regimes.words.command import series_option
from regimes.words.outside import USES

_TITLE = "Other series"
_SWITCH = "other"
_HELP = "Add outside series such as the VIX, or use another market's regimes."
_OWN, _SAME_FILE = "This series", "The same file"
_OUTSIDE_HELP = "Such as the VIX or a yield spread: a date and a value, of any sign."
_LAG_HELP = "Days from a value's date until it is known. Slow series start with a cautious lag."
_FROM_HELP = "Colour, describe and trade this series by another market's calls, as known then."
_WAITS = {"auto": "Judge from the returns", "0": "That date's call", "1": "The call a bar before"}
_OF_ONE_SYMBOL = ("price_column", "volume_column")
_MOST_KEPT = 10


@dataclass(frozen=True, eq=False)
class OtherSeries:
    """`source` holds the command-line arguments, by option name, that would read them."""

    extras: tuple[Extra, ...]
    market: Prices | None
    lag: int | None
    source: dict[str, Any]


def wants_other_series() -> bool:
    """For the controls that are drawn before the switch."""
    return address.current().get(_SWITCH, "").casefold() == "true"


def choose_other_series(prices: Prices, file: KeptFile | None) -> OtherSeries:
    """Raises InputError while a choice is incomplete."""
    with st.sidebar:
        if not controls.toggle(_TITLE, _SWITCH, help=_HELP):
            return OtherSeries((), None, None, {})
        outside_place, market_place = st.container(), st.container()
    with market_place:
        kinds = [_OWN, "Sample", "Ticker", "Upload"]
        kinds += [_SAME_FILE] if file and prices.origin.symbols else []
        kind = controls.select("Regimes from", "from", kinds, help=_FROM_HELP, filter_mode=None)
    with outside_place:
        outside = [_tuned(*found) for found in _outside(prices, file)]
    source: dict[str, Any] = {"extra": [text for _, text in outside]}
    market = lag = None
    if kind != _OWN:
        with market_place:
            market, options = _market(kind, prices, file)
            wait = controls.select(
                "Each bar has", "from_lag", _WAITS, format_func=_WAITS.get, filter_mode=None
            )
        lag = None if wait == "auto" else int(wait)
        source["regimes_from"] = series_option(options | {"lag": lag})
    return OtherSeries(tuple(extra for extra, _ in outside), market, lag, source)


def _outside(prices: Prices, own: KeptFile | None) -> Iterator[tuple[Extra, dict[str, Any]]]:
    files = upload_files("Outside series", "outside", hint=_OUTSIDE_HELP)
    tickers = controls.text("Or Yahoo tickers", "outside_tickers", placeholder="^VIX, ^TNX")
    if own:
        options = _shared_answers(own)
        options.pop("returns", None)
        origin = prices.origin
        columns = origin.number_columns
        if origin.symbol == origin.price_column:  # each symbol is a column
            columns = origin.symbols
            options.pop("symbol", None)
        if others := [name for name in columns if name != origin.price_column]:
            for column in _several("Or columns of the price file", f"own:{own.digest}", others):
                series = _remembered(read_series, own, options | {"column": column})
                yield Extra(series.rename(column)), {"column": column}
    for ticker in tickers.replace(",", " ").split():
        yield Extra.of_prices(fetched(ticker)), {"ticker": ticker}
    for file in files:
        reading = FileReading(file, f"outside:{file.digest}", "outside")
        for series, options in _answered(reading, partial(_series_in, reading)):
            yield Extra(series), {"file": file.upload.name, **options}


def _series_in(reading: FileReading) -> list[tuple[pd.Series, dict[str, Any]]]:
    file, options = reading.file, reading.answers
    try:
        return [(_remembered(read_series, file, options), dict(options))]
    except ChoiceNeeded as question:
        if question.option != "column":
            raise
        st.text(file.upload.name)
        columns = _several("Its columns to use", reading.key, list(question.choices))
    if not columns:
        raise NothingYet(f"Choose the outside file's columns in the sidebar, under {_TITLE}.")
    chosen = [options | {"column": column} for column in columns]
    return [(_remembered(read_series, file, each), each) for each in chosen]


def _tuned(extra: Extra, options: dict[str, Any]) -> tuple[Extra, str]:
    """With the controls of its use and its lag."""
    key = hashlib.sha256(ascii(options).encode()).hexdigest()[:6]
    with st.container(border=True, gap="xsmall"):
        st.text(extra.name)
        use = controls.select("Use its", f"use_{key}", USES, format_func=USES.get, filter_mode=None)
        lag = controls.number(
            "Lag, in days", f"lag_{key}", extra.cautious_lag, (0, LONGEST_LAG), help=_LAG_HELP
        )
    chosen = {
        "use": None if use == "level" else use,
        "lag": None if lag == extra.cautious_lag else lag,
    }
    return replace(extra, use=use, lag=lag), series_option(options | chosen)


def _market(kind: str, prices: Prices, own: KeptFile | None) -> tuple[Prices, dict[str, Any]]:
    if kind == "Sample":
        name = controls.select("Market", "from_sample", SAMPLES, format_func=SAMPLES.get)
        return remember("sample", name, lambda: sample_prices(name)), {"sample": name}
    if kind == "Ticker":
        if ticker := controls.text("Its Yahoo ticker", "from_ticker", placeholder="SPY").strip():
            return fetched(ticker), {"ticker": ticker}
    elif kind == _SAME_FILE and own:
        others = [symbol for symbol in prices.origin.symbols if symbol != prices.origin.symbol]
        chosen = {"symbol": controls.select("Market", "from_symbol", others)}
        return _remembered(read_prices, own, _shared_answers(own) | chosen), chosen
    elif file := upload_file("Its price file", "regimes_from"):
        reading = FileReading(file, f"market:{file.digest}", "market")
        market = _answered(reading, lambda: reading.read(read_prices))
        if market.origin.symbols:
            reading.select("symbol", market.origin.symbols)
        return market, {"file": file.upload.name, **reading.answers}
    raise NothingYet(f"Give the market whose regimes to use in the sidebar, under {_TITLE}.")


def _shared_answers(file: KeptFile) -> dict[str, Any]:
    answers = answers_for(file.digest).items()
    return {option: answer for option, answer in answers if option not in _OF_ONE_SYMBOL}


def _answered(reading: FileReading, read: Callable[[], Result]) -> Result:
    """The page says what is wrong with a file, and its controls stay beside its uploader."""
    try:
        result = read()
    except NothingYet:
        raise
    except InputError as error:
        reading.ask(error)
        cause = error.question if isinstance(error, ChoiceNeeded) else error
        raise InputError(f"{cause} See the sidebar, under {_TITLE}.") from error
    if reading.answers:
        icon = ":material/undo:"
        st.button(
            "Read it afresh", f"afresh:{reading.key}", on_click=reading.answers.clear, icon=icon
        )
    return result


def _remembered(reader: Callable[..., Result], file: KeptFile, options: dict[str, Any]) -> Result:
    key = (reader.__name__, file.digest, *options.items())
    return remember("other series", key, lambda: reader(file.upload, **options), _MOST_KEPT)


def _several(label: str, key: str, columns: list[str]) -> list[str]:
    key = f"columns:{key}"
    return st.multiselect(label, columns, key=key, persist_state="session", placeholder="None")
