"""`scan`: the latest reading of many symbols."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from regimes.api.keywords import from_keywords, public
from regimes.api.records import Record, of_notices
from regimes.api.results import Presented, Text, paragraphs
from regimes.charts.style import Figure
from regimes.charts.watchlist import timeline_chart
from regimes.data.files.sources import Source, Upload
from regimes.data.history.answers import Splits
from regimes.data.listings import Sources, histories
from regimes.data.output.replacing import replace_file
from regimes.data.output.stored import SNAPSHOT, as_json
from regimes.market.settings import Settings
from regimes.market.watchlist.board import LOOKBACK, Watchlist
from regimes.market.watchlist.scanning import OwnSplits, scan_histories
from regimes.market.watchlist.snapshot import Snapshot, read_snapshot
from regimes.market.watchlist.symbols import Scanned
from regimes.options import Day
from regimes.threads import Progress
from regimes.words.command import explain
from regimes.words.watchlist import failure_lines, printed_scan

_YEARS_DRAWN = 3


class ScanResult(Presented, Watchlist):
    """`table` has a row per symbol, and `failures` those with no reading."""

    def summary(self) -> Text:
        found = printed_scan(self) if self.results else []
        return paragraphs(*found, *failure_lines(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the snapshot that a later scan takes as `since`."""
        replace_file(Path(path), as_json(self.to_dict()))

    def _chart(self) -> Figure:
        return timeline_chart(self, _YEARS_DRAWN)

    def _gist(self) -> str:
        changed = len(self.changes)
        return f"{len(self.results):,} symbols, {changed:,} changed, {len(self.failures):,} failed"

    def _record(self) -> Record:
        failures = [
            {"symbol": one.symbol, "file": one.file, "message": explain(one.error)}
            for one in self.failures
        ]
        record = SNAPSHOT.header | {
            "date": self.date,
            "settings": self.settings.record,
            "lookback": int(self.lookback),
            "results": [self._of_symbol(one) for one in self.ranked],
            "failures": failures,
        }
        if not self.since:
            return record
        return record | {
            "since": self.since.date,
            "added": self.added,
            "removed": self.removed,
            "held_over": [asdict(one) for one in self.held_over],
        }

    def _of_symbol(self, one: Scanned) -> Record:
        record = {
            "symbol": one.symbol,
            "file": one.file,
            "current": asdict(one.current),
            "changed": self.changed(one),
            "previous_regime": self.previous(one),
            "stale": self.is_stale(one),
            "change_chance": one.change_chance,
            "volatility_forecast": one.volatility,
            **one.losses,
            "last_date": one.last_date,
            "digest": one.digest,
            "splits": one.splits,
            "notices": of_notices(one.notices),
        }
        if not self.since:
            return record
        found = self.differences.get(one.symbol)
        return record | {
            "reasons": [str(reason) for reason in found.reasons] if found else [],
            "published": found
            and {
                "date": found.published.date,
                "state": found.published.state,
                "name": found.published.name,
                "restated": found.restated,
                "prices_revised": one.revised,
                "other_settings": found.settings,
            },
        }


@public
def scan(
    sources: Sources = None,
    tickers: Iterable[str] | str | None = None,
    *,
    reading: dict[str, Any] | list[dict[str, Any]] | None = None,
    lookback: int = LOOKBACK,
    since: Source | ScanResult | Record | Snapshot | None = None,
    states: int = Settings.states,
    features: str = Settings.features,
    model: str = Settings.model,
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    splits_by_digest: Mapping[str, Splits] | None = None,
    splits_by_name: Mapping[str, Splits] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    """The latest reading of every symbol. One that fails is listed, and stops no other."""
    settings = from_keywords(Settings, locals())
    listed = histories(sources, tickers, reading)
    found = scan_histories(
        listed,
        settings,
        OwnSplits(splits_by_digest or {}, splits_by_name or {}),
        lookback=lookback,
        since=_as_snapshot(since),
        scheduler=scheduler,
        progress=progress,
    )
    return ScanResult.of(found)


def _as_snapshot(since: Source | ScanResult | Record | Snapshot | None) -> Snapshot | None:
    if since is None or isinstance(since, Snapshot):
        return since
    since = since.to_dict() if isinstance(since, ScanResult) else since
    return read_snapshot(Upload("since", as_json(since)) if isinstance(since, dict) else since)
