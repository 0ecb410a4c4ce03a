"""`scan`: the latest reading of many symbols."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from regimes.api.keywords import from_keywords, public
from regimes.api.records import Record, of_notices
from regimes.api.results import Presented, Text, paragraphs
from regimes.charts.style import Figure
from regimes.charts.watchlist import timeline_chart
from regimes.data.history.answers import Splits
from regimes.data.listings import Sources, histories
from regimes.market.settings import Settings
from regimes.market.watchlist import LOOKBACK, Watchlist, scan_histories
from regimes.options import Day
from regimes.threads import Progress
from regimes.words.command import explain
from regimes.words.watchlist import headline, printed_symbol_rows

_YEARS_DRAWN = 3


class ScanResult(Presented, Watchlist):
    """`table` has a row per symbol, and `failures` those with no reading."""

    def summary(self) -> Text:
        failed = [f"{one.symbol} has no reading. {one.error}" for one in self.failures]
        found = [headline(self), printed_symbol_rows(self)] if self.results else []
        return paragraphs(*found, *failed)

    def _chart(self) -> Figure:
        return timeline_chart(self, _YEARS_DRAWN)

    def _gist(self) -> str:
        changed = sum(one.changed(self.lookback) for one in self.results)
        return f"{len(self.results):,} symbols, {changed:,} changed, {len(self.failures):,} failed"

    def _record(self) -> Record:
        results = [
            {
                "symbol": one.symbol,
                "current": asdict(one.current),
                "changed": one.changed(self.lookback),
                "previous_regime": one.previous(self.lookback),
                "change_chance": one.change_chance,
                "volatility_forecast": one.volatility,
                **one.losses,
                "digest": one.digest,
                "notices": of_notices(one.notices),
            }
            for one in self.ranked
        ]
        failures = [{"symbol": one.symbol, "message": explain(one.error)} for one in self.failures]
        return {"results": results, "failures": failures}


@public
def scan(
    sources: Sources = None,
    tickers: Iterable[str] | str | None = None,
    *,
    reading: dict[str, Any] | list[dict[str, Any]] | None = None,
    lookback: int = LOOKBACK,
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
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    """The latest reading of every symbol. One that fails is listed, and stops no other."""
    settings = from_keywords(Settings, locals())
    listed = histories(sources, tickers, reading)
    found = scan_histories(listed, settings, lookback, splits_by_digest or {}, scheduler, progress)
    return ScanResult.of(found)
