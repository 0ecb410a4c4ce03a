"""Trading rules, and the returns and figures that follow from their positions."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.data.history import Day
from regimes.data.rolling import lagged, trailing_mean
from regimes.errors import InputError
from regimes.market.outlook import recent_variance
from regimes.market.walk_forward import WalkForward
from regimes.options import require_between

STRATEGIES = {
    "regimes": "Regimes",
    "buy_and_hold": "Buy and hold",
    "moving_average": "200-bar average",
    "volatility_target": "Volatility target",
}
WEIGHT_RANGE = (-1.0, 2.0)
LONGEST_DELAY = 20
_AVERAGE_BARS = 200


@dataclass(frozen=True)
class Trading:
    """How calls become positions. With `delay=1`, a signal at one close trades at the next."""

    weights: tuple[float, ...] | None = None  # calmest first; by default all in but the last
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
        return self.weights or (1.0,) * (n_states - 1) + (0.0,)


def positions(walked: WalkForward, trading: Trading) -> dict[str, Floats]:
    """Each strategy's weight from the close before each labelled row to that row's."""
    study, n_rows = walked.study, len(walked.labels)
    confirmed = walked.probabilities.max(axis=0) >= trading.confirm
    acted_on = walked.labels[np.maximum.accumulate(np.where(confirmed, np.arange(n_rows), 0))]
    price = study.bars.price
    usual_variance = trailing_mean(study.bars.live**2, len(price))[-n_rows:]
    signals = {
        "regimes": np.array(trading.weights_for(len(walked.probabilities)), float)[acted_on],
        "buy_and_hold": np.ones(n_rows),
        "moving_average": (price > trailing_mean(price, _AVERAGE_BARS))[-n_rows:].astype(float),
        "volatility_target": np.sqrt(usual_variance / recent_variance(study)[-n_rows:]).clip(0, 1),
    }
    return {name: lagged(signal, 1 + trading.delay) for name, signal in signals.items()}


def cash_per_bar(trading: Trading, bars_per_year: float) -> float:
    """What cash earns in one bar."""
    return math.expm1(math.log1p(trading.cash_yield) / bars_per_year)


def net_returns(price: Floats, position: Floats, trading: Trading, bars_per_year: float) -> Floats:
    """Simple returns after costs, for each row but the first."""
    held = position[1:]
    gross = held * (price[1:] / price[:-1] - 1) + (1 - held) * cash_per_bar(trading, bars_per_year)
    return np.asarray((gross - trading.cost_bp / 1e4 * np.abs(np.diff(position))).clip(-1.0))


def equity_of(returns: Floats) -> Floats:
    """The growth of 1, from the row before the first return."""
    return np.concatenate([[1.0], 1.0 + returns]).cumprod()


def drawdown_of(equity: Floats) -> Floats:
    """The fraction lost since the peak."""
    return 1.0 - equity / np.maximum.accumulate(equity)


@dataclass(frozen=True)
class Figures:
    """A year is `bars_per_year` bars. `max_drawdown` is a positive fraction."""

    cagr: float
    volatility: float
    sharpe: float
    max_drawdown: float
    time_invested: float
    switches_per_year: float


def figures_of(
    returns: Floats, position: Floats, trading: Trading, bars_per_year: float
) -> Figures:
    """A strategy that never takes risk has a Sharpe ratio of zero."""
    equity, years = equity_of(returns), len(returns) / bars_per_year
    volatility = float(returns.std(ddof=1)) * math.sqrt(bars_per_year)
    excess = (float(returns.mean()) - cash_per_bar(trading, bars_per_year)) * bars_per_year
    with np.errstate(over="ignore"):
        cagr = float(equity[-1] ** (1 / years) - 1)
    return Figures(
        cagr=cagr,
        volatility=volatility,
        sharpe=excess / volatility if volatility > 1e-12 else 0.0,
        max_drawdown=float(drawdown_of(equity).max()),
        time_invested=float((position[1:] != 0).mean()),
        switches_per_year=np.count_nonzero(np.diff(position)) / years,
    )
