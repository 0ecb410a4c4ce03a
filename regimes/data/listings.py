"""Many histories, one at a time: from files, folders, tickers or the bundled stocks."""

import codecs
import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import IOBase
from itertools import filterfalse
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from regimes.data.files.documents import Tabular
from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_all_prices
from regimes.data.samples import STOCKS, sample_prices
from regimes.data.yahoo import fetch_many
from regimes.errors import ChoiceNeeded, InputError

Source: TypeAlias = Tabular | Prices
Sources: TypeAlias = Source | Iterable[Source] | Mapping[str, Source] | None
_OWN_OUTPUT = re.compile(
    rb"symbol,date,state,regime,|<!doctype html>.*<title>Regimes: "
    rb'|{\s*"format": ?"regimes-|{\s*"results": \[\s*{\s*"symbol": "[^"]*",\s*"current"',
    re.DOTALL,
)
_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|xls[xmb]?|ods|parquet|gz|zip))+$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Listing:
    """A symbol and its history, or why it has none."""

    symbol: str
    prices: Prices | InputError
    position: int  # which of the given files or tickers it came from
    done: float  # the share of the list that has been read with it
    file: str | None = None
    symbol_in_file: str | None = None


def split_tickers(text: str) -> list[str]:
    """The distinct tickers in pasted text, in order."""
    return list(dict.fromkeys(re.findall(r"[^\s,;，；、\"']+", text.upper())))


def symbol_of_file(name: str) -> str:
    """What a file that names no symbol is called."""
    return _EXTENSIONS.sub("", name)


def files_in(sources: Iterable[Source], outputs: Collection[Path] = ()) -> list[Source]:
    """The sources, with each folder or wildcard replaced by its files that are not hidden.

    What an earlier scan left among them is no input. `outputs` are about to be written, so one
    that holds anything else is refused.
    """
    files: list[Source] = []
    written = {path.resolve() for path in outputs}
    for source in sources:
        found = _expanded(Path(source)) if isinstance(source, str | os.PathLike) else None
        if found is None:
            files.append(source)
            continue
        for path in filterfalse(_is_own_output, found):
            if written and path.resolve() in written:
                raise InputError(f"{path} is also an input. Choose another name for the output.")
            files.append(path)
    return files


def _expanded(path: Path) -> list[Path] | None:
    """None for the name of one file. Windows shells, and quotes, leave wildcards to the program."""
    if os.path.isdir(path):  # noqa: PTH112  Path's own method raises on a name that is too long.
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        ]
        if all(map(_is_own_output, found)):
            raise InputError(f"The folder {path} is empty. Give a folder of price files.")
        return found
    if not {"*", "?"} & set(str(path)) or os.path.lexists(path):
        return None
    matches = sorted(map(Path, glob.glob(str(path).replace("[", "[[]"), recursive=True)))  # noqa: PTH207
    found = [file for match in matches for file in _expanded(match) or [match]]
    found = [file for file in dict.fromkeys(found) if not file.name.startswith("~$")]
    if all(map(_is_own_output, found)):
        raise InputError(f"No price file matches {path}. Check the folder and the ending.")
    return found


def _is_own_output(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            head = file.read(200)
    except OSError:  # reading it as prices will say why
        return False
    # Without its marks and zeros, UTF-16 from a Windows shell reads like the rest.
    return bool(_OWN_OUTPUT.match(head.replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM)))


def histories(
    sources: Sources,
    tickers: Iterable[str] | str | None,
    reading: dict[str, Any] | list[dict[str, Any]] | None,
    expected: Collection[str] = (),
) -> Iterator[Listing]:
    """Each symbol of each source, then each ticker; with neither given, the bundled stocks.

    `reading` holds options of `read_prices`, for all sources or as a list with those of each.
    A table whose columns are mostly `expected` symbols is read as theirs, even if they are words.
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
    return _listings(files, symbols, readings, {symbol.casefold() for symbol in expected})


def _named(sources: Sources) -> list[tuple[str, Source]]:
    if isinstance(sources, Mapping):
        return [(str(name), source) for name, source in sources.items()]
    alone = isinstance(sources, str | pd.DataFrame | pd.Series | IOBase) or not isinstance(
        sources, Iterable
    )
    given: Any = () if sources is None else [sources] if alone else sources
    files = files_in(given)
    return list(zip(names_of(files), files, strict=True))


def names_of(files: Sequence[Source]) -> list[str]:
    """Files of one name are told apart by their folders, so that no order of the list matters."""
    names = [_name_of(file) for file in files]
    counts = Counter(names)
    return [
        f"{Path(file).absolute().parent.name}/{name}"
        if counts[name] > 1 and isinstance(file, str | os.PathLike)
        else name
        for name, file in zip(names, files, strict=True)
    ]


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
    files: list[tuple[str, Source]],
    tickers: list[str],
    readings: Iterable[dict[str, Any]],
    expected: set[str],
) -> Iterator[Listing]:
    total, taken = len(files) + len(tickers), set[str]()

    def distinct(wanted: str, origin: str) -> str:
        name, copy = wanted, 1
        while name in taken:
            name, copy = f"{wanted} ({origin}{f', {copy}' if copy > 1 else ''})", copy + 1
        taken.add(name)
        return name

    for position, ((name, file), reading) in enumerate(zip(files, readings, strict=True)):
        found = [(None, file)] if isinstance(file, Prices) else _read(file, reading, expected)
        for count, (own, prices) in enumerate(found, 1):
            symbols = 0 if isinstance(prices, InputError) else len(prices.origin.symbols)
            done = (position + count / max(symbols, count)) / total
            symbol = distinct(own or symbol_of_file(name), name)
            among_others = symbols or isinstance(prices, InputError)
            yield Listing(symbol, prices, position, done, name, own if among_others else None)
    for position, (ticker, prices) in enumerate(fetch_many(tickers), len(files)):
        yield Listing(distinct(ticker, "Yahoo"), prices, position, (position + 1) / total)


def _read(
    file: Tabular, reading: dict[str, Any], expected: set[str]
) -> Iterator[tuple[str | None, Prices | InputError]]:
    for own, found in read_all_prices(file, **reading):
        columns: tuple[str, ...] = ()
        if isinstance(found, Prices) and own is None:
            columns = found.origin.number_columns
        elif isinstance(found, ChoiceNeeded) and found.option == "price_column":
            columns = found.choices
        if (
            own is None
            and 2 * sum(name.casefold() in expected for name in columns) >= len(columns) > 0
        ):
            for name in columns:
                yield name, next(read_all_prices(file, **reading | {"symbol": name}))[1]
        else:
            yield own, found


def _sample_listings() -> Iterator[Listing]:
    for position, symbol in enumerate(STOCKS):
        yield Listing(symbol, sample_prices(symbol), position, (position + 1) / len(STOCKS))
