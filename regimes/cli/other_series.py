"""`--extra` and `--regimes-from`: a source, then any options, as in "vix.csv,use=log"."""

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from regimes.cli.options import READING, given
from regimes.data.history.outside import Extra
from regimes.data.history.prices import Prices
from regimes.data.reader.columns import find_name
from regimes.data.reader.reading import read_prices, read_series, series_columns
from regimes.data.samples import SAMPLES, sample_prices
from regimes.data.yahoo import fetch_prices
from regimes.errors import ChoiceNeeded, InputError

_OF_PRICES = ("returns", "price_column", "volume_column")
_OF_FILES = tuple(option for option in READING if option not in _OF_PRICES)
_COUNTS = ("lag", "header_row", "footer_rows")
_SHARED = ("ticker", "sample", "symbol", "lag", *_OF_FILES)


def other_series(options: Namespace) -> dict[str, Any]:
    """The keywords `extra`, `regimes_from` and `regimes_lag`, where they were given."""
    keywords: dict[str, Any] = {}
    if options.extra:
        keywords["extra"] = [_extra(text, options) for text in options.extra]
    if options.regimes_from is not None:
        keywords["regimes_from"], keywords["regimes_lag"] = _market(options.regimes_from, options)
    return keywords


def portfolio_market(options: Namespace) -> dict[str, Any]:
    """The same keywords where there are options. A bare name is for the portfolio to look up."""
    if not _split(options.regimes_from or "")[1]:
        return {}
    return other_series(Namespace(**vars(options) | {"source": None}))


def market_name(text: str) -> str:
    """Without its options."""
    return _split(text)[0]


def files_named(options: Namespace) -> list[Path]:
    """Those of the prices and of the other series, so that no output overwrites one."""
    texts = [*options.extra, *given(options, "regimes_from").values()]
    names = [*given(options, "source", "load").values(), *(_split(text)[0] for text in texts)]
    return [Path(name) for name in names if name]


def _extra(text: str, options: Namespace) -> Extra:
    with _about("--extra", text):
        name, chosen = _parsed(text, ("column", "use", *_SHARED))
        how = {key: chosen.pop(key) for key in ("use", "lag") if key in chosen}
        if prices := _elsewhere(name, chosen):
            return Extra.of_prices(prices, **how)
        file, chosen = _in_file(name, chosen, "column", options, ("symbol", *_OF_FILES))
        return Extra(read_series(file, **chosen), **how)


def _market(text: str, options: Namespace) -> tuple[Prices, int | None]:
    with _about("--regimes-from", text):
        name, chosen = _parsed(text, (*_SHARED, *_OF_PRICES))
        lag = chosen.pop("lag", None)
        if prices := _elsewhere(name, chosen):
            return prices, lag
        file, chosen = _in_file(name, chosen, "symbol", options, ("returns", *_OF_FILES))
        return read_prices(file, **chosen), lag


def _split(text: str) -> tuple[str, list[str]]:
    if _is_file(text):
        return text, []
    name, *pairs = re.split(r"(?:^|,) *(?=[a-z_-]+=)", text)
    return name.strip(), pairs


def _parsed(text: str, known: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
    name, pairs = _split(text)
    chosen: dict[str, Any] = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if (key := key.replace("-", "_")) not in known:
            raise InputError(f"There is no option {key}. Use: {', '.join(known)}.")
        if key in _COUNTS and not value.strip().isdecimal():
            raise InputError(f"{key} must be a whole number from 0, not {value!r}.")
        chosen[key] = int(value) if key in _COUNTS else value.strip()
    return name, chosen


def _elsewhere(name: str, chosen: dict[str, Any]) -> Prices | None:
    if not chosen.keys() & {"ticker", "sample"}:
        return None
    if name or len(chosen) > 1:
        raise InputError("A ticker or a sample takes no file, and no option for reading one.")
    return fetch_prices(chosen["ticker"]) if "ticker" in chosen else sample_prices(chosen["sample"])


def _in_file(
    name: str, chosen: dict[str, Any], named_by: str, options: Namespace, shared: tuple[str, ...]
) -> tuple[str, dict[str, Any]]:
    """The file and how to read it. A name that is no file's is a column of the prices' own."""
    if _is_file(name) or re.search(
        r"[/\\].*\.|\.(csv|txt|xlsx?|parquet|gz|zip)$", name, re.IGNORECASE
    ):
        return name, chosen
    if options.source is None or not (name or chosen.keys() & {named_by, "price_column"}):
        hint = f"sample={name}" if name in SAMPLES else f"ticker={name or 'SYMBOL'}"
        raise InputError(f"There is no such file. Give a file, or write {hint}.")
    own = given(options, *shared)
    if symbol := own.pop("symbol", None):  # it picks rows of a long table, unless it is a column
        own |= (
            {} if find_name(series_columns(options.source, **own), symbol) else {"symbol": symbol}
        )
    return options.source, own | ({named_by: name} if name else {}) | chosen


def _is_file(name: str) -> bool:
    with suppress(OSError):  # too long for a file's name
        return bool(name) and Path(name).exists()
    return False


@contextmanager
def _about(flag: str, text: str) -> Iterator[None]:
    """Flags such as --symbol are about the prices, so a question names its own answer."""
    try:
        yield
    except ChoiceNeeded as question:
        answer = f'",{question.option}=" after it'
        raise InputError(f"{flag} {text}: {question.remedy(answer)}") from question
    except InputError as error:
        raise InputError(f"{flag} {text}: {error}") from error
