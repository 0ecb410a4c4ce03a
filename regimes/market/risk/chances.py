"""The chances of later calls, learned from what followed calls like each one.

The model's own transitions describe hidden states. They overrate how long a doubtful call lasts.
"""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.covariances import covariance_of_sums
from regimes.data.history.rolling import trailing_sum
from regimes.market.fit.labelling import Labelling, firmness_of

HORIZONS = (1, 5, 20)
CHANGE_BARS = 5
_WORTH_OF_A_GUESS = 5.0  # in earlier calls
_BLOCK = 60


def chances_after(transitions: Floats, probabilities: Floats, bars: int) -> Floats:
    """Hidden states' probabilities `bars` bars later, for a vector or for (states, rows)."""
    return np.asarray(np.linalg.matrix_power(transitions, bars).T @ probabilities)


@dataclass(frozen=True, eq=False)
class Calls:
    """Filtered probabilities, (states, rows). Each row's chances use outcomes known by then."""

    filtered: Floats
    transitions: Floats

    @property
    def labels(self) -> Integers:
        """Each row's call."""
        return np.asarray(self.filtered.argmax(axis=0))

    def happened(self, bars: int) -> Floats:
        """1 for the call made `bars` after each row, (states, rows - bars)."""
        return np.equal.outer(np.arange(len(self.filtered)), self.labels[bars:]).astype(np.float64)

    def chances(self, bars: int) -> Floats:
        """Of each call `bars` after each row, (states, rows)."""
        guess = chances_after(self.transitions, self.filtered, bars)
        return _running_shares(self.happened(bars), bars, self._kinds(), guess)

    def changed(self) -> Floats:
        """1 where the call changes within CHANGE_BARS of a row, for all but the last such bars."""
        changes = np.append(0.0, np.diff(self.labels) != 0)
        return (trailing_sum(changes, CHANGE_BARS)[CHANGE_BARS:] > 0).astype(np.float64)

    def change_chances(self) -> Floats:
        """For each row, of any change within CHANGE_BARS."""
        guess = 1.0 - chances_after(self.transitions, self.filtered, CHANGE_BARS).max(axis=0)
        return np.asarray(
            _running_shares(self.changed()[None], CHANGE_BARS, self._kinds(), guess[None])[0]
        )

    def skill(self, bars: int) -> float | None:
        """The share of the squared error of long-run shares that the chances save.

        None unless that is more than two standard errors.
        """
        happened, n_states = self.happened(bars), len(self.filtered)
        if happened.shape[1] < 4 * _BLOCK:
            return None
        alike, even = np.zeros_like(self.labels), np.full(self.filtered.shape, 1 / n_states)
        ours, long_run = (
            ((forecast[:, :-bars] - happened) ** 2).sum(axis=0)
            for forecast in (self.chances(bars), _running_shares(happened, bars, alike, even))
        )
        saved = long_run - ours
        noise = 2 * np.sqrt(covariance_of_sums((saved - saved.mean())[None], _BLOCK).item())
        return float(saved.sum() / long_run.sum()) if saved.sum() > noise else None

    def _kinds(self) -> Integers:
        """Alike are calls of one state and firmness whose nearest rival is on the same side."""
        labels, n_states = self.labels, len(self.filtered)
        rival = np.where(np.arange(n_states)[:, None] == labels, -1.0, self.filtered).argmax(axis=0)
        firmness = firmness_of(self.filtered.max(axis=0))
        return np.asarray((firmness * n_states + labels) * 2 + (rival > labels))


def calls_of(labelling: Labelling) -> Calls:
    """For every row of the study, those that only trained included."""
    return Calls(labelling.filtered_throughout, labelling.first_model.model.transitions)


def _running_shares(outcomes: Floats, lag: int, kinds: Integers, guess: Floats) -> Floats:
    """For each row, the mean outcome of the rows of its kind that are at least `lag` earlier."""
    shares = np.empty_like(guess)
    for kind in np.flatnonzero(np.bincount(kinds)):
        rows = np.flatnonzero(kinds == kind)
        settled = outcomes.take(rows[rows < outcomes.shape[1]], axis=1)
        sums = np.hstack([np.zeros((len(outcomes), 1)), settled.cumsum(axis=1)])
        known = rows.searchsorted(rows - lag, side="right")
        total = sums.take(known, axis=1) + _WORTH_OF_A_GUESS * guess.take(rows, axis=1)
        shares[:, rows] = total / (known + _WORTH_OF_A_GUESS)
    return shares
