"""Regimes as they were known at the time: refit on past rows only, then filter forward."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.data.history.halts import traded_spacing
from regimes.data.history.prices import Prices
from regimes.data.history.traded import traded_rows
from regimes.errors import InputError, Notice
from regimes.market.features.bars import bars_of
from regimes.market.features.sets import warm_up_rows
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.study import Study, prices_under_study, require_rows, study_of
from regimes.market.fit.training import cores_for_refits, on_ladder, train
from regimes.market.settings import Settings
from regimes.options import require_between
from regimes.threads import Progress, map_on_cores

#: Vector and scalar code round differently, and which handles a row depends on the file's length.
DECIMALS = 10
_LONGEST_FIRST_WINDOW = 10_000  # bars: three years of minutes would be a million
#: A refit waits until the rows have grown by this share. Fewer would change next to nothing.
LEAST_GROWTH = 0.004
_FILTER_LEAD_IN = 2000  # bars: the filter has long forgotten any earlier ones
_FEWEST_BARS_TO_SCORE = 5
_REFITS_PER_SEARCH = 6
_SEARCH_SHARE_OF_WORK = 0.6


@dataclass(frozen=True)
class Schedule:
    """When to refit. With `rolling`, each fit sees the last `train_years`; otherwise all so far."""

    train_years: float = 3.0
    refit_months: float = 1.0
    rolling: bool = False

    def __post_init__(self) -> None:
        require_between("The training window in years", self.train_years, 0.001, 100)
        require_between("The time between refits in months", self.refit_months, 0.01, 1200)


@dataclass(frozen=True, eq=False, repr=False)
class WalkForward(Labelling):
    """Each row's label comes from a model fitted to earlier rows only."""

    filtered: Floats  # (states, rows)
    schedule: Schedule
    refits: tuple[RegimeModel, ...]
    edges: Integers  # the first labelled row of each refit, then the number of labelled rows

    view = "as known then"

    @property
    def labelled_by(self) -> Floats:
        return self.filtered

    @cached_property
    def filtered_throughout(self) -> Floats:
        trained_on = self.first_model.filtered(self.study.rows[: self.first])
        return np.hstack([trained_on, self.filtered])

    @property
    def first_model(self) -> RegimeModel:
        return self.refits[0]

    @property
    def source(self) -> "WalkForward":
        return self

    def by_refit(self, compute: Callable[[RegimeModel, slice], Floats]) -> Floats:
        """Join what each refit computes for the labelled rows that it covers."""
        spans = zip(self.refits, self.edges, self.edges[1:], strict=False)
        return np.concatenate([compute(states, slice(a, b)) for states, a, b in spans], axis=-1)


def _causal_study(prices: Prices, settings: Settings, schedule: Schedule) -> tuple[Study, int]:
    """The study, and how many of its rows the first fit trains on."""
    prices = prices_under_study(prices, settings)
    warm_up = warm_up_rows(settings)
    fewest = settings.rows_to_fit + warm_up
    early = traded_spacing(prices.frame[:fewest])
    traded = traded_rows(prices.frame, early, prices.evidence, prices.answers, hindsight=False)
    bars = bars_of(traded, early)
    require_rows(prices, bars, fewest + 1, f"Walking forward with {settings.states} states needs")

    wanted = round(schedule.train_years * early.bars_per_year)
    window = wanted = max(fewest, min(wanted, _LONGEST_FIRST_WINDOW))
    # Fixed steps down, not a share of the file: cutting a file must not move its first window.
    while window > fewest and window + _FEWEST_BARS_TO_SCORE > len(bars.dates):
        window = max(fewest, window // 3)
    spacing = traded_spacing(prices.frame.loc[: bars.dates[window - 1]])
    study = study_of(prices, settings, spacing, bars, judged_on=window)
    notices = [
        replace(
            notice,
            kind="training_volume",
            message=f"In the first training window: {notice.message}",
        )
        for notice in study.own_notices
    ]
    if window < wanted:
        message = (
            f"The history is short, so the first fit trains on {spacing.count(window)} "
            f"instead of {wanted:,}. Early calls are less reliable."
        )
        notices.append(Notice("short_training", message))
    return replace(study, own_notices=tuple(notices)), window - warm_up


def _refit_edges(first: int, n_rows: int, step: int, rolling: bool) -> Integers:
    """The first row that each refit labels, then `n_rows`."""
    edges = [first]
    while edges[-1] < n_rows:
        too_few = 0 if rolling else int(LEAST_GROWTH * edges[-1] / step)
        edges.append(edges[-1] + step * (1 + too_few))
    return np.minimum(edges, n_rows)


def walk(
    prices: Prices, settings: Settings, schedule: Schedule, progress: Progress | None = None
) -> WalkForward:
    """Label every row after the first training window."""
    study, window = _causal_study(prices, settings, schedule)
    rows, per_year = study.rows, study.spacing.bars_per_year
    step = max(1, round(schedule.refit_months * per_year / 12))
    edges = _refit_edges(window, len(rows), step, schedule.rolling)

    def training_rows(refit: int) -> slice:
        return slice(edges[refit] - window if schedule.rolling else 0, edges[refit])

    def fit(refit: int, warm: list[RegimeModel], fresh: int | None) -> list[RegimeModel]:
        """Empty if these rows cannot fill the states: an earlier model then stays in use."""
        try:
            return [
                train(rows[training_rows(refit)], study.settings, warm=warm, n_starts=fresh).states
            ]
        except InputError:
            if refit == 0 and fresh is None:
                raise
            return []

    def report(done_before: float, share: float) -> Progress | None:
        return progress and (lambda done: progress(done_before + share * done))

    # A search from scratch opens each stretch of warm refits, so no old optimum outlives one.
    openings = range(0, len(edges) - 1, _REFITS_PER_SEARCH)
    searched = openings[:1] if on_ladder(rows, study.settings) else openings  # it has one start
    share = _SEARCH_SHARE_OF_WORK * len(searched) / len(openings)
    searches = map_on_cores(lambda refit: fit(refit, [], None), searched, report(0, share))

    def follow(stretch: int) -> list[tuple[RegimeModel, Floats]]:
        warm, results = [states for found in searches[: stretch + 1] for states in found][-2:], []
        for refit in range(openings[stretch], len(edges) - 1)[:_REFITS_PER_SEARCH]:
            warm = fit(refit, warm, 0) or fit(refit, [], None) or warm[-1:]
            lead_in = max(training_rows(refit).start, edges[refit] - _FILTER_LEAD_IN)
            filtered = warm[0].filtered(rows[lead_in : edges[refit + 1]])
            results.append((warm[0], filtered[:, edges[refit] - edges[refit + 1] :].copy()))
        return results

    rest = report(share, 1 - share)
    with cores_for_refits(rows[training_rows(len(edges) // 2)], study.settings):
        stretches = map_on_cores(follow, range(len(openings)), rest)
    refits, filtered = zip(*(result for stretch in stretches for result in stretch), strict=True)
    probabilities = np.concatenate(filtered, axis=1).round(DECIMALS)
    return WalkForward(study, refits[-1], window, probabilities, schedule, refits, edges - window)
