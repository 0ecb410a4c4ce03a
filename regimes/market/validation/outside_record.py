"""Each outside series' typical value in each regime, and whether it helped out of sample."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.covariances import covariance_of_sums
from regimes.errors import InputError
from regimes.market.features.outside import Outside
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.rows import Rows
from regimes.market.fit.study import Study
from regimes.market.fit.training import train
from regimes.market.risk.forecast import FORECAST_BARS, mean_ahead
from regimes.market.settings import Settings
from regimes.threads import map_on_cores

MOST_ROWS = 20_000
_REFITS = 8
_FIRST_SHARE, _FIRST_YEARS = 0.3, 3  # of the series' rows, the shorter of which only trains
_BLOCK_IN_HORIZONS, _FEWEST_BLOCKS = 6, 5
_SMALLEST_GAIN = 0.01


@dataclass(frozen=True)
class Help:
    """The share of the next `bars` bars' log variance that the calls explain, on unseen rows.

    `without` is that of the history's own features, or 0 if there are none, and `with_it` adds this
    series alone. The verdict is "helped", "no help" or "too short".
    """

    verdict: str
    bars: int
    scored_from: str | None = None
    without: float = math.nan
    with_it: float = math.nan
    low: float = math.nan  # of the 95% interval of the difference
    high: float = math.nan


def typical_values(labelling: Labelling) -> pd.DataFrame:
    """Each series' median in each regime, never as a log: a row per series, a column per regime."""
    study, n_rows = labelling.study, len(labelling.labels)
    columns = {
        Outside(extra).name: extra.known_at(study.bars.dates)[-n_rows:]
        for extra in study.prices.extras
    }
    medians = pd.DataFrame(columns, range(n_rows)).groupby(labelling.labels).median()
    names = labelling.states.names
    return medians.reindex(range(len(names))).set_axis(names).T


def help_of(study: Study) -> dict[Outside, Help]:
    """Walk forward with and without each series, refitting both on the same few dates."""
    if not study.prices.extras:
        return {}
    rows, dates, settings = study.rows[-MOST_ROWS:], study.dates[-MOST_ROWS:], study.settings
    per_year, own = study.spacing.bars_per_year, list(range(rows.n_own))
    if not own:  # or a crash's own alarm would count to the series' credit
        rows = replace(rows, news=np.zeros(len(rows)))
    bars = int(np.clip(round(per_year / 12), 3, FORECAST_BARS))
    variance = mean_ahead(rows.returns**2, bars)
    risk = np.log(np.where(variance > 0, variance, np.nan))

    @cache
    def forecast(features: tuple[int, ...], first: int, stop: int) -> Floats:
        chosen = tuple(rows.features[index] for index in features)
        some = replace(rows, features=chosen, columns=rows.columns[list(features)])
        return _forecast(
            some, settings, risk, bars, np.linspace(first, stop, _REFITS + 1, dtype=int)
        )

    def judge(index: int) -> Help:
        known = np.flatnonzero(np.isfinite(rows.columns[index]))
        if not len(known):
            return Help("too short", bars)
        training = round(min(_FIRST_SHARE * len(known), _FIRST_YEARS * per_year))
        first, stop = max(int(known[0]) + training, settings.rows_to_fit), int(known[-1]) + 1
        block = _BLOCK_IN_HORIZONS * bars
        if stop - first < _FEWEST_BLOCKS * block:
            return Help("too short", bars)
        tried = ((), tuple(own), (*own, index))
        errors = np.array([(forecast(each, first, stop) - risk[first:stop]) ** 2 for each in tried])
        errors = errors[:, np.isfinite(errors).all(axis=0)]
        if errors.shape[1] < (_FEWEST_BLOCKS - 1) * block:
            return Help("too short", bars)
        return _judged(errors, block, Help("", bars, study.spacing.iso(dates[[first]])[0]))

    found = map_on_cores(judge, range(len(own), len(rows.features)))
    return dict(zip(map(Outside, study.prices.extras), found, strict=True))


def _forecast(rows: Rows, settings: Settings, risk: Floats, bars: int, edges: Integers) -> Floats:
    """Each row's coming risk: what followed each call on earlier rows, by its probability."""
    parts = []
    for start, stop in pairwise(edges):
        seen = np.flatnonzero(np.isfinite(risk[: start - bars]))
        try:
            beliefs = (
                train(rows[:start], settings).states.filtered(rows[:stop])
                if rows.features
                else np.ones((1, stop))
            )
        except InputError:  # too few values yet to fill the states
            beliefs = np.ones((1, stop))
        weights = beliefs[:, seen] + 1e-9
        parts.append((weights @ risk[seen] / weights.sum(axis=1)) @ beliefs[:, start:])
    return np.concatenate(parts)


def _judged(errors: Floats, block: int, scope: Help) -> Help:
    """`errors` are squared, with no regimes, without the series and with it."""
    from scipy.special import stdtrit

    total = errors[0].sum()
    saved = (errors[1] - errors[2]) / total
    blocks = len(saved) // block
    error = math.sqrt(covariance_of_sums((saved - saved.mean())[None], block).item())
    gain, margin = float(saved.sum()), float(stdtrit(blocks - 1, 0.975)) * error
    without, with_it = (1 - errors[1:].sum(axis=1) / total).tolist()
    verdict = "helped" if gain > max(margin, _SMALLEST_GAIN) else "no help"
    return replace(
        scope,
        verdict=verdict,
        without=without,
        with_it=with_it,
        low=gain - margin,
        high=gain + margin,
    )
