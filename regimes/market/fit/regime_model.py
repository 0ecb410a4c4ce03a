"""A fitted model with its alarms, and the names and return laws of its states."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import Notice
from regimes.hmm.contract import Fit, Model, Stop
from regimes.market.fit.ladder import regime_names
from regimes.market.fit.return_laws import ReturnLaws
from regimes.market.fit.rows import Rows

_ALARM_FROM = 3.0  # deviations
_RULED_OUT = 1e4


@dataclass(frozen=True, eq=False)
class AlarmedModel:
    """The last state is the most turbulent. Probabilities are (states, rows)."""

    model: Model
    used: Flags  # the features that varied in training
    long_run_variance: float  # the mean squared return of all the training rows
    heeds_falls: bool  # whether a sharp fall short of a crash raises an alarm
    fit: Fit[Model]
    alarm_from: float = _ALARM_FROM
    ruled_out: float = _RULED_OUT

    def alarms(self, news: Floats) -> Floats:
        """The log odds that each bar's own return gives against every state but the last."""
        variance = self.long_run_variance
        return alarms_of(news, variance, self.heeds_falls, self.alarm_from, self.ruled_out)

    def filtered(self, rows: Rows) -> Floats:
        """Given each row and the rows before it."""
        filtered = self.model.filter(rows.columns_of(self.used), None, self._lasting(rows)).filtered
        # A bad tick alarms on its own day, and is forgotten once the next bar undoes it.
        if (passing := np.isnan(rows.returns)).any():
            filtered[:-1, passing] *= np.exp(-self.alarms(rows.news[passing]).clip(max=700))
            filtered[:, passing] /= filtered[:, passing].sum(axis=0)
        return filtered

    def filtered_next(self, rows: Rows, candidates: Rows) -> Floats:
        """What each candidate would give, were it the next row."""
        return self.model.filter_next(
            rows.columns_of(self.used),
            candidates.columns_of(self.used),
            np.append(self._lasting(rows), self.alarms(candidates.news)),
        )

    def smoothed(self, rows: Rows, edges: Integers | None = None) -> Floats:
        """Given all rows."""
        return self.model.smooth(rows.columns_of(self.used), edges, self._lasting(rows)).smoothed

    def best_path(self, rows: Rows) -> Integers:
        """The single most likely path, given all rows."""
        return self.model.best_path(rows.columns_of(self.used), None, self._lasting(rows))[0]

    def log_likelihood(self, rows: Rows) -> float:
        """The textbook's, in which every row counts in full. NaN for a model that has none."""
        return self.model.log_likelihood(rows.columns_of(self.used))

    @property
    def usual_lengths(self) -> Floats:
        """The mean length of a stay in each state, in bars, that the transitions imply."""
        return 1.0 / (1.0 - np.diag(self.model.transitions))

    def notices(self) -> tuple[Notice, ...]:
        """What the user should know about how the fit went."""
        messages = [] if self.fit.stop is Stop.CONVERGED else [self.fit.stop.explanation]
        messages += self.fit.remedies
        return tuple(Notice("fit", message) for message in messages)

    def _lasting(self, rows: Rows) -> Floats:
        return self.alarms(settled_news(rows))


@dataclass(frozen=True, eq=False, kw_only=True)
class RegimeModel(AlarmedModel):
    """Every state is in its place by risk, so state 0 is the calmest."""

    returns: ReturnLaws

    @property
    def names(self) -> tuple[str, ...]:
        """Calmest first."""
        return regime_names(len(self.model.transitions))


def settled_news(rows: Rows) -> Floats:
    """Without the bad ticks."""
    return np.where(np.isnan(rows.returns), 0.0, rows.news)


def alarms_of(
    news: Floats,
    variance: float,
    heeds_falls: bool,
    start: float = _ALARM_FROM,
    most: float = _RULED_OUT,
) -> Floats:
    """A bar's own fall is fresh evidence, which a window of many bars would dilute."""
    if not heeds_falls:
        return np.where(news == -math.inf, most, 0.0)
    squares = np.fmin(news, 0.0) ** 2 / max(variance, 1e-300)
    return np.asarray((squares - start**2).clip(0.0, most))
