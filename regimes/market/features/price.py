"""Features of the price."""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.rolling import lagged, trailing_max, trailing_sum
from regimes.market.features.bars import Bars, Returns
from regimes.market.features.feature import Feature, spell_growth


@dataclass(frozen=True)
class Return(Feature):
    """The log return over a window of bars."""

    window: int

    follows_price = True

    @property
    def name(self) -> str:
        return f"return_{self.window}"

    @property
    def reach(self) -> int:
        return self.window

    def label(self, unit: str) -> str:
        return f"{self.window}-{unit} return"

    def spell(self, value: float) -> str:
        return spell_growth(value)

    def fitted(self, bars: Bars) -> Floats:
        return self._summed(bars.capped)

    def real(self, bars: Bars) -> Floats:
        return self._summed(bars.real)

    def after(self, bars: Bars, returns: Floats) -> Floats:
        earlier = bars.capped.settled[len(bars.dates) - self.window + 1 :]
        return np.asarray(np.nansum(earlier) + returns.clip(-bars.cap[-1], bars.cap[-1]))

    def _summed(self, returns: Returns) -> Floats:
        if self.window == 1:
            return returns.live
        return np.nan_to_num(returns.live) + lagged(trailing_sum(returns.settled, self.window - 1))


@dataclass(frozen=True)
class DrawdownDepth(Feature):
    """How far the price is below its recent high, in ordinary moves.

    The square root evens out the spread between shallow and deep falls, as Gaussian states assume.
    """

    window: int = 250

    follows_price = True

    @property
    def name(self) -> str:
        return f"drawdown_depth_{self.window}"

    @property
    def reach(self) -> int:
        return self.window

    @property
    def warm_up(self) -> int:
        return 20

    def label(self, unit: str) -> str:
        return f"fall from the {self.window}-{unit} high"

    def spell(self, value: float) -> str:
        return f"{value**2:.1f} ordinary moves"

    def fitted(self, bars: Bars) -> Floats:
        below_high, live = self._below_high(bars)
        return self._depth(lagged(below_high), live, bars.capped.fading_variance(2 * self.window))

    def after(self, bars: Bars, returns: Floats) -> Floats:
        variance = bars.capped.variance_after(2 * self.window, returns)
        return self._depth(self._below_high(bars)[0][-1], returns, variance)

    def _below_high(self, bars: Bars) -> tuple[Floats, Floats]:
        """Each settled close's fall from the high that the next will have, and the live returns."""
        # A leap that may be a reverse split must not end a fall: the riskier reading stands.
        moves = bars.real.map(lambda values: np.where(bars.open_jump & (values > 0), 0.0, values))
        level = np.nancumsum(moves.settled)
        return trailing_max(level, self.window - 1) - level, moves.live

    @staticmethod
    def _depth(below_high: Floats, move: Floats, variance: Floats) -> Floats:
        fall = (below_high - np.nan_to_num(move)).clip(0.0)
        return np.asarray(np.sqrt(fall / np.sqrt(variance)))
