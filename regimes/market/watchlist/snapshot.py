"""What an earlier scan published, read from its JSON. docs/formats.md describes the file."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any

from regimes.data.files.sources import Source, load
from regimes.data.output.stored import SNAPSHOT, refusing_damage, typed
from regimes.market.fit.labelling import NO_CLEAR_REGIMES
from regimes.market.fit.ladder import regime_names


@dataclass(frozen=True)
class Published:
    """One symbol's reading. The output of Regimes 0.1.0 has no `settings` and no `last_date`."""

    symbol: str
    file: str | None
    date: str
    state: int
    name: str
    digest: str
    last_date: str | None
    settings: dict[str, Any] | None
    noise: bool = False

    def name_among(self, n_states: int) -> str:
        """In today's words. 0.1.0 ranked its states alike, but named them for their returns too."""
        if self.noise:
            return NO_CLEAR_REGIMES
        if self.settings is None and self.state < n_states:
            return regime_names(n_states)[self.state]
        return self.name


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`readings` are by symbol, and `data` is the file. With neither, nothing came before."""

    readings: dict[str, Published] = field(default_factory=dict)
    data: bytes = field(default=b"", repr=False)

    @property
    def date(self) -> str | None:
        """Of the latest reading."""
        return max((one.date for one in self.readings.values()), default=None)


def read_snapshot(source: Source) -> Snapshot:
    """From the output of `scan --json`, of this version or an earlier one."""
    file = load(source)
    record = SNAPSHOT.parse(file, unmarked_keys=("results", "failures"))
    with refusing_damage(file.name):
        shared = typed(record, "settings", dict) if "format" in record else None
        readings = [_of_result(one, shared) for one in typed(record, "results", list)]
        readings += map(_held_over, record.get("held_over", ()))
        by_symbol = {one.symbol: one for one in readings}
        if len(by_symbol) < len(readings):
            raise ValueError("it lists a symbol twice")
        return Snapshot(by_symbol, file.data)


def _of_result(result: dict[str, Any], shared: dict[str, Any] | None) -> Published:
    own = None if shared is None else shared | {"splits": result["splits"]}
    return _held_over(result | typed(result, "current", dict) | {"settings": own})


def _held_over(entry: dict[str, Any]) -> Published:
    versioned = entry["settings"] is not None
    if typed(entry, "state", int) < 0:
        raise ValueError("a state is negative")
    return Published(
        symbol=typed(entry, "symbol", str),
        file=entry.get("file") and typed(entry, "file", str),
        date=_date(entry, "date"),
        state=entry["state"],
        name=typed(entry, "name", str),
        digest=typed(entry, "digest", str),
        last_date=_date(entry, "last_date") if versioned else None,
        settings=typed(entry, "settings", dict) if versioned else None,
        noise="noise" in entry and typed(entry, "noise", bool),
    )


def _date(entry: dict[str, Any], key: str) -> str:
    moment = dt.datetime.fromisoformat(typed(entry, key, str))
    return moment.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
