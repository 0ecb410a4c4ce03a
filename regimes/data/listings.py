"""Many histories, one at a time: from files, folders, tickers or the bundled stocks."""

import codecs
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from io import IOBase
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from regimes.data.files.documents import Tabular
from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_all_prices
from regimes.data.samples import STOCKS, sample_prices
from regimes.data.yahoo import fetch_many
from regimes.errors import InputError

Source: TypeAlias = Tabular | Prices
Sources: TypeAlias = Source | Iterable[Source] | Mapping[str, Source] | None
_OWN_OUTPUTS = (b"symbol,date,state,regime,", b"<!doctype html>")
_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|xls[xmb]?|ods|parquet|gz|zip))+$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Listing:
    """A symbol and its history, or why it has none."""

    symbol: str
    prices: Prices | InputError
    position: int  # which of the given files or tickers it came from
    done: float  # the share of the list that has been read with it


def split_tickers(text: str) -> list[str]:
    """The distinct tickers in pasted text, in order."""
    return list(dict.fromkeys(re.findall(r"[^\s,;，；、\"']+", text.upper())))


def files_in(sources: Iterable[Source], outputs: Collection[Path] = ()) -> list[Source]:
    """The sources, with each folder replaced by the files beneath it that are not hidden.

    `outputs` are about to be written. Left by an earlier run, they are no input; but one that
    holds prices must not be overwritten.
    """
    files: list[Source] = []
    written = {path.resolve() for path in outputs}
    for source in sources:
        if not isinstance(source, str | os.PathLike) or not (folder := Path(source)).is_dir():
            files.append(source)
            continue
        found = [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file()
            and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        ]
        if not found:
            raise InputError(f"The folder {folder} is empty. Give a folder of price files.")
        for path in found:
            if not written or path.resolve() not in written:
                files.append(path)
            elif not path.read_bytes().lstrip(codecs.BOM_UTF8).startswith(_OWN_OUTPUTS):
                raise InputError(f"{path} is also an input. Choose another name for the output.")
    return files


def histories(
    sources: Sources,
    tickers: Iterable[str] | str | None,
    reading: dict[str, Any] | list[dict[str, Any]] | None,
) -> Iterator[Listing]:
    """Each symbol of each source, then each ticker; with neither given, the bundled stocks.

    `reading` holds options of `read_prices`, for all sources or as a list with those of each.
    """
    files = _named(sources)
    symbols = split_tickers(
        tickers if isinstance(tickers, str) else " ".join(() if tickers is None else tickers)
    )
    readings = reading if isinstance(reading, list) else [reading or {}] * len(files)
    if reading and not files:
        raise InputError("Options such as symbol apply to files. Give a file, or leave them out.")
    if len(readings) != len(files):
        raise InputError(
            f"The reading list has options for {len(readings):,} of {len(files):,} files. "
            "Give a dict for each file, or one dict for all."
        )
    if sources is None and tickers is None:
        return _sample_listings()
    if not files and not symbols:
        raise InputError("The list is empty. Give at least one file or ticker.")
    return _listings(files, symbols, readings)


def _named(sources: Sources) -> list[tuple[str, Source]]:
    if isinstance(sources, Mapping):
        return [(str(name), source) for name, source in sources.items()]
    alone = isinstance(sources, str | pd.DataFrame | pd.Series | IOBase) or not isinstance(
        sources, Iterable
    )
    given: Any = () if sources is None else [sources] if alone else sources
    return [(_name_of(source), source) for source in files_in(given)]


def _name_of(source: Source) -> str:
    if isinstance(source, Prices):
        return source.origin.title
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    return (
        "table"
        if isinstance(source, pd.DataFrame)
        else str(getattr(source, "name", None) or "prices")
    )


def _listings(
    files: list[tuple[str, Source]], tickers: list[str], readings: Iterable[dict[str, Any]]
) -> Iterator[Listing]:
    total, taken = len(files) + len(tickers), set[str]()

    def distinct(wanted: str, origin: str) -> str:
        name, copy = wanted, 1
        while name in taken:
            name, copy = f"{wanted} ({origin}{f', {copy}' if copy > 1 else ''})", copy + 1
        taken.add(name)
        return name

    for position, ((name, file), reading) in enumerate(zip(files, readings, strict=True)):
        found = [(None, file)] if isinstance(file, Prices) else read_all_prices(file, **reading)
        for count, (own, prices) in enumerate(found, 1):
            symbols = 0 if isinstance(prices, InputError) else len(prices.origin.symbols)
            done = (position + count / max(symbols, count)) / total
            yield Listing(distinct(own or _EXTENSIONS.sub("", name), name), prices, position, done)
    for position, (ticker, prices) in enumerate(fetch_many(tickers), len(files)):
        yield Listing(distinct(ticker, "Yahoo"), prices, position, (position + 1) / total)


def _sample_listings() -> Iterator[Listing]:
    for position, symbol in enumerate(STOCKS):
        yield Listing(symbol, sample_prices(symbol), position, (position + 1) / len(STOCKS))
