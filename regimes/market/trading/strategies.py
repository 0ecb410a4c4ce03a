"""Trading rules, and the returns and figures that follow from their positions."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.rolling import lagged, trailing_mean
from regimes.errors import InputError
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.risk.recent import recent_variance
from regimes.options import Day, require_between

STRATEGIES = {
    "regimes": "Regimes",
    "buy_and_hold": "Buy and hold",
    "constant_weight": "The same mean weight",
    "moving_average": "200-bar average",
    "volatility_target": "Volatility target",
}
WEIGHT_RANGE = (-1.0, 2.0)
LONGEST_DELAY = 20
_AVERAGE_BARS = 200
_BLENDED_WEIGHTS = (1.0, 0.7, 0.2)  # at the foot, the middle and the top of the ladder
SMALLEST_TRADE = 0.2


@dataclass(frozen=True)
class Trading:
    """How calls become positions. With `delay=1`, a signal at one close trades at the next."""

    #: Each call's weight, calmest first. By default, weights are blended by the probabilities.
    weights: tuple[float, ...] | None = None
    cost_bp: float = 10.0  # of each amount bought or sold
    delay: int = 1
    cash_yield: float = 0.0  # a year, as a fraction
    confirm: float = 0.0  # act on a new regime only once its probability reaches this
    score_from: Day = None

    def __post_init__(self) -> None:
        if self.weights is not None:
            object.__setattr__(self, "weights", tuple(self.weights))
        for weight in self.weights or ():
            require_between("Each weight", weight, *WEIGHT_RANGE)
        require_between("The cost in basis points", self.cost_bp, 0, 1000)
        require_between("The delay", self.delay, 0, LONGEST_DELAY, whole=True)
        require_between("The cash yield, as a fraction,", self.cash_yield, -0.1, 0.5)
        require_between("The confirmation threshold", self.confirm, 0, 1)

    def weights_for(self, n_states: int) -> tuple[float, ...]:
        """One weight per state."""
        if self.weights is not None and len(self.weights) != n_states:
            raise InputError(f"Give {n_states} weights, one per regime, calmest first.")
        blended = np.interp(np.linspace(0, 2, n_states), (0, 1, 2), _BLENDED_WEIGHTS)
        return self.weights or tuple(blended.round(2).tolist())


def positions(walked: WalkForward, trading: Trading, first: int = 0) -> dict[str, Floats]:
    """Each strategy's weight from the close before each labelled row to that row's, from `first`.

    The constant weight is only a yardstick, since it is the regimes' mean over those rows.
    """
    study, n_rows = walked.study, len(walked.labels)
    price = np.exp(study.bars.real.level)
    usual_variance = trailing_mean(study.bars.evened.live**2, len(price))[-n_rows:]
    signals = {
        "regimes": regime_signal(walked.filtered, trading),
        "buy_and_hold": np.ones(n_rows),
        "moving_average": (price > trailing_mean(price, _AVERAGE_BARS))[-n_rows:].astype(float),
        "volatility_target": np.sqrt(usual_variance / recent_variance(study)[-n_rows:]).clip(0, 1),
    }
    held = {name: lagged(signal, 1 + trading.delay)[first:] for name, signal in signals.items()}
    paid = held["regimes"][1:][np.isfinite(held["regimes"][1:])]
    held["constant_weight"] = np.full(len(held["regimes"]), paid.mean() if len(paid) else np.nan)
    return {name: held[name] for name in STRATEGIES}


def regime_signal(filtered: Floats, trading: Trading) -> Floats:
    """The weight wanted after each close."""
    weights = np.array(trading.weights_for(len(filtered)), float)
    acted_on = last_confirmed(filtered, trading.confirm)
    if trading.weights is not None:
        return np.asarray(weights[acted_on.argmax(axis=0)])
    wanted = (weights[:, None] * acted_on).sum(axis=0).round(2).tolist()
    return np.array(list(accumulate(wanted, _unless_too_small)))


def last_confirmed(filtered: Floats, confirm: float) -> Floats:
    """For each row, the probabilities of the latest call that was firm enough to act on."""
    rows = np.arange(filtered.shape[1])
    return filtered[:, np.maximum.accumulate(np.where(filtered.max(axis=0) >= confirm, rows, 0))]


def _unless_too_small(held: float, wanted: float) -> float:
    return wanted if round(abs(wanted - held), 2) >= SMALLEST_TRADE else held
