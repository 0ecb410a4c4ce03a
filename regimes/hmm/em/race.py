"""Many EM starts side by side, dropped in rounds as they fall behind or repeat another."""

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.hmm.em.packing import emissions_of
from regimes.hmm.em.squarem import COLLAPSING, RUNNING, advance
from regimes.hmm.em.workspace import Rules, room_for
from regimes.hmm.emissions.gaussian_kernels import densities_of, moments_of
from regimes.hmm.inference.recursions import Chain
from regimes.hmm.observations import Observations
from regimes.threads import free_cores, split_work

_STEPS_A_CALL = 300
_SAME_STATES_WITHIN = 0.1
_WORTH_A_THREAD = 10_000  # rows times steps: below this, waking a thread costs more than it saves


class Race:
    """Each start's progress depends on nothing but its own vector, so cores change no result."""

    def __init__(self, chain: Chain, data: Observations, rules: Rules, starts: Floats) -> None:
        self._chain, self._data, self._rules = chain, data, rules
        self._vectors = np.stack([starts, starts], axis=1)
        self._traces: list[Floats] = []
        self.statuses = np.full(len(starts), RUNNING, dtype=np.int64)
        self.objectives = np.full(len(starts), -np.inf)
        self.standing: Integers = np.arange(len(starts))  # those still in the race, best first
        self._ranked = self.standing
        self.steps = 0

    @property
    def vectors(self) -> Floats:
        """The parameters at which `objectives` were measured."""
        return self._vectors[:, 0]

    def trace(self, start: int) -> Floats:
        """One start's objective after each of its steps."""
        values = np.concatenate([trace[start] for trace in self._traces])
        return np.asarray(values[np.isfinite(values)])

    def run_to(self, steps: int) -> None:
        """Run the standing starts until they stop, or have taken `steps` steps in all."""
        while self.steps < steps:
            running = self.standing[self.statuses[self.standing] == RUNNING]
            if len(running):
                self._advance(running, min(steps - self.steps, _STEPS_A_CALL))
            elif self._has_collapsed(self.standing[0]) and not self._has_collapsed(self._ranked[0]):
                self.standing = self._ranked[:2]  # every survivor collapsed: recall the next best
            else:
                return

    def reopen(self) -> None:
        """Bring the dropped starts back."""
        self.standing = self._ranked

    def keep(self, count: int) -> None:
        """Keep the best starts that do not describe the same states as a better one."""
        n, d = self._rules.n_states, len(self._data.columns)
        means, covariances = emissions_of(self.vectors[self.standing], n, d)
        variances = np.diagonal(covariances, axis1=2, axis2=3)
        # Sorting each feature's values over the states makes the states' order irrelevant.
        outline = np.sort(np.concatenate([means, 0.5 * np.log(variances)], axis=2), axis=1)
        outline = outline.reshape(len(outline), -1)
        alike = np.abs(outline[:, None] - outline).max(axis=2) < _SAME_STATES_WITHIN
        repeats_a_better = np.tril(alike, -1).any(axis=1)
        self.standing = self.standing[~repeats_a_better][:count]

    def _has_collapsed(self, start: int) -> bool:
        return bool(self.statuses[start] == COLLAPSING)

    def _advance(self, running: Integers, steps: int) -> None:
        data, rules = self._data, self._rules
        d, n_rows = data.columns.shape
        passes = (densities_of(d), self._chain, moments_of(d))
        traces = np.full((len(self.statuses), steps), np.nan)

        def run(chosen: Integers) -> None:
            work = room_for(data, rules.n_states, self.vectors[chosen[0]])
            state = (self._vectors, self.statuses, traces)
            advance(*passes, data, rules, chosen, *state, *work)

        ways = min(free_cores(), len(running), 1 + len(running) * n_rows * steps // _WORTH_A_THREAD)
        split_work(run, [running[turn::ways].copy() for turn in range(ways)])
        self._traces.append(traces)
        self.steps += steps
        self.objectives = np.fmax(self.objectives, np.fmax.reduce(traces, axis=1))
        self._ranked = np.lexsort((-self.objectives, self.statuses == COLLAPSING))
        in_race = np.zeros(len(self.statuses), bool)
        in_race[self.standing] = True
        self.standing = self._ranked[in_race[self._ranked]]
