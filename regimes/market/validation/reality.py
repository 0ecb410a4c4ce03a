"""The reality check: do the regimes say more about risk than those of a shuffled history?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regimes.arrays import Floats
from regimes.covariances import covariance_of_sums
from regimes.data.history.prices import Prices
from regimes.errors import InputError
from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.study import Study, hindsight_study
from regimes.market.fit.training import cores_for_refits, train_unnamed
from regimes.market.risk.recent import recent_variance
from regimes.market.settings import Settings
from regimes.options import require_between
from regimes.threads import Progress, map_on_cores

SHUFFLES = 99
SIGNIFICANCE = 0.05
MOST_ROWS = 10_000
_STARTS = 8  # for the real history too: the test is fair only if all are fitted alike


@dataclass(frozen=True, eq=False)
class RealityCheck:
    """Shares are of the variance of the next bar's absolute return, explained by regression."""

    study: Study
    real: float  # by the filtered regime probabilities
    shuffled: Floats  # the same, for each shuffle
    recent_volatility: float  # by exponentially weighted volatility alone
    added: float  # by the regimes, on top of that
    added_p_value: float
    rivals: str = "shuffled histories"

    @property
    def p_value(self) -> float:
        """The chance of so high a share if the order of the returns meant nothing."""
        return (1 + int((self.shuffled >= self.real).sum())) / (1 + len(self.shuffled))

    @property
    def passed(self) -> bool:
        """Whether the regimes beat the shuffles."""
        return self.p_value <= SIGNIFICANCE

    @property
    def verdict(self) -> str:
        """One sentence that claims only what was tested."""
        beaten, total = int((self.shuffled < self.real).sum()), len(self.shuffled)
        finding = "track real clustering of risk" if self.passed else "cannot be told from noise"
        count = f"all {total}" if beaten == total else f"{beaten} of {total}"
        return (
            f"These regimes {finding}: they say more about the size of the next move than those "
            f"of {count} {self.rivals} (p = {self.p_value:.2g})."
        )

    @property
    def beyond_volatility(self) -> str:
        """One sentence on whether the regimes add to plain recent volatility."""
        clear = self.passed and self.added_p_value <= SIGNIFICANCE
        return (
            f"Recent volatility alone explains {self.recent_volatility:.1%} of the size of the "
            f"next move and the regimes alone {self.real:.1%}. On top of recent volatility they "
            f"add {100 * self.added:.1f} points, which is {'more than' if clear else 'within'} "
            "noise."
        )


def reality_check(
    prices: Prices, settings: Settings, shuffles: int = SHUFFLES, progress: Progress | None = None
) -> RealityCheck:
    """Refit on histories with the returns shuffled."""
    require_between("The number of shuffles", shuffles, 19, 9999, whole=True)
    study = hindsight_study(prices, settings, MOST_ROWS)
    beliefs = _filtered(study)

    def shuffled_share(draw: int) -> float:
        other = _shuffled(study, np.random.default_rng([study.settings.seed, draw]))
        try:
            return _explained(other, _filtered(other))
        except InputError:
            return 0.0  # too little structure even to fill the states

    with cores_for_refits(study.rows, study.settings):
        shares = np.array(map_on_cores(shuffled_share, range(shuffles), progress))
    return _outcome(study, beliefs, shares)


def check_borrowed(borrowed: Borrowed, shuffles: int = SHUFFLES) -> RealityCheck:
    """Slide another market's calls in time.

    A shuffle would be unfair here: two unrelated markets both have long calm and stormy spells.
    """
    require_between("The number of shuffles", shuffles, 19, 9999, whole=True)
    study, calls = borrowed.study, borrowed.filtered[1:]

    def slid(bars: int) -> Floats:
        unlabelled = ((0, 0), (borrowed.first, 0))
        return np.pad(np.roll(calls, bars, axis=1), unlabelled, constant_values=np.nan)

    rng = np.random.default_rng(borrowed.market.study.settings.seed)
    margin = max(1, len(borrowed.dates) // 50)
    steps = rng.integers(margin, len(borrowed.dates) - margin + 1, shuffles)
    shares = np.array([_explained(study, slid(step)) for step in steps])
    return replace(_outcome(study, slid(0), shares), rivals="copies slid to other dates")


def _outcome(study: Study, beliefs: Floats, shares: Floats) -> RealityCheck:
    volatility = np.sqrt(recent_variance(study))[None]
    volatility[:, np.isnan(beliefs[0])] = np.nan
    alone, both = _explained(study, volatility), np.vstack([volatility, beliefs])
    added = max(_explained(study, both) - alone, 0.0)
    p_value = _wald_p_value(*_next_sizes(study, both), tested=len(beliefs))
    return RealityCheck(study, _explained(study, beliefs), shares, alone, added, p_value)


def _shuffled(study: Study, rng: np.random.Generator) -> Study:
    bars, order = study.bars, np.arange(len(study.bars.dates))
    known = np.isfinite(bars.real.settled)
    order[known] = rng.permutation(order[known])
    bars = replace(
        bars,
        cap=bars.cap[order],
        real=bars.real[order],
        evened=bars.evened[order],
        capped=bars.capped[order],
    )
    return replace(study, bars=bars, features=study.features.with_returns_of(bars))


def _filtered(study: Study) -> Floats:
    """The probabilities of all states but one, which the others imply."""
    return train_unnamed(study.rows, study.settings, _STARTS).filtered(study.rows)[1:]


def _next_sizes(study: Study, predictors: Floats) -> tuple[Floats, Floats]:
    """Centred predictors, (predictors, rows), and the centred size of the return after each row."""
    sizes, predictors = np.abs(study.returns[1:]), predictors[:, :-1]
    known = np.isfinite(sizes) & np.isfinite(predictors).all(axis=0)
    sizes, predictors = sizes[known], predictors.compress(known, axis=1)
    return predictors - predictors.mean(axis=1, keepdims=True), sizes - sizes.mean()


def _explained(study: Study, predictors: Floats) -> float:
    x, y = _next_sizes(study, predictors)
    products = np.einsum("it,t->i", x, y)
    slopes = np.linalg.lstsq(np.einsum("it,jt->ij", x, x), products)[0]
    return float(slopes @ products / max(np.square(y).sum(), 1e-300))


def _wald_p_value(x: Floats, y: Floats, tested: int) -> float:
    """For the last `tested` slopes being zero, with errors summed over blocks of rows."""
    from scipy.special import chdtrc

    inverse = np.linalg.pinv(x @ x.T)
    slopes = inverse @ x @ y
    scores = covariance_of_sums(x * (y - slopes @ x), block=math.ceil(len(y) ** (1 / 3)))
    covariance, effect = (inverse @ scores @ inverse)[-tested:, -tested:], slopes[-tested:]
    return float(chdtrc(tested, effect @ np.linalg.pinv(covariance) @ effect))
