"""Many histories, one at a time: from files, folders, tickers or the bundled stocks."""

import codecs
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regimes.data.history import Prices
from regimes.data.prices import read_all_prices
from regimes.data.samples import STOCKS, sample_prices
from regimes.data.sources import Upload
from regimes.data.yahoo import fetch_many
from regimes.errors import InputError

File = str | os.PathLike[str] | Upload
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


def files_in(sources: Iterable[File], outputs: Collection[Path] = ()) -> list[File]:
    """The sources, with each folder replaced by the files beneath it that are not hidden.

    `outputs` are about to be written. Left by an earlier run, they are no input; but one that
    holds prices must not be overwritten.
    """
    files: list[File] = []
    written = {path.resolve() for path in outputs}
    for source in sources:
        if isinstance(source, Upload) or not (folder := Path(source)).is_dir():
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


def listings(
    files: list[File], tickers: list[str], readings: Iterable[dict[str, Any]]
) -> Iterator[Listing]:
    """Each symbol of each file, then each ticker. `readings` has `read_prices` options by file."""
    total, taken = len(files) + len(tickers), set[str]()

    def distinct(wanted: str, origin: str) -> str:
        name, copy = wanted, 1
        while name in taken:
            name, copy = f"{wanted} ({origin}{f', {copy}' if copy > 1 else ''})", copy + 1
        taken.add(name)
        return name

    for position, (file, reading) in enumerate(zip(files, readings, strict=True)):
        name = file.name if isinstance(file, Upload) else Path(file).name
        for count, (own, prices) in enumerate(read_all_prices(file, **reading), 1):
            symbols = 0 if isinstance(prices, InputError) else len(prices.origin.symbols)
            done = (position + count / max(symbols, count)) / total
            yield Listing(distinct(own or _EXTENSIONS.sub("", name), name), prices, position, done)
    for position, (ticker, prices) in enumerate(fetch_many(tickers), len(files)):
        yield Listing(distinct(ticker, "Yahoo"), prices, position, (position + 1) / total)


def sample_listings() -> Iterator[Listing]:
    """The bundled stocks."""
    for position, symbol in enumerate(STOCKS):
        yield Listing(symbol, sample_prices(symbol), position, (position + 1) / len(STOCKS))
