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
_WORTH_A_THREAD = 600_000  # of `work`, or 0.3 ms: below it, waking a thread costs what it saves


class Race:
    """Each start's progress depends on nothing but its own vector, so cores change no result."""

    def __init__(self, chain: Chain, data: Observations, rules: Rules, starts: Floats) -> None:
        self._chain, self._data, self._rules = chain, data, rules
        self._vectors = np.stack([starts, starts], axis=1)
        self._traces: list[Floats] = []
        self.statuses = np.full(len(starts), RUNNING, dtype=np.int64)
        self.objectives = np.full(len(starts), -np.inf)
        self.standing: Integers = np.arange(len(starts))  # those still in the race, best first
        self._ranked = self.standing  # all that have run
        self.entered = np.zeros(len(starts), bool)
        self.steps = 0  # taken by those standing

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

    def begin_heat(self, starts: Integers) -> None:
        """Race only these starts, which have not run yet."""
        self.standing, self.steps = starts, 0

    def recall(self, starts: Integers) -> None:
        """Bring back starts that have taken as many steps as those standing."""
        self._stand(np.append(self.standing, starts))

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
        # Comparing every pair in full would take as long as dozens of steps.
        telling = outline[:, np.ptp(outline, axis=0).argmax()]
        worse, better = np.nonzero(np.abs(telling[:, None] - telling) < _SAME_STATES_WITHIN)
        worse, better = worse[worse > better], better[worse > better]
        alike = np.abs(outline[worse] - outline[better]).max(axis=1) < _SAME_STATES_WITHIN
        self.standing = np.delete(self.standing, worse[alike])[:count]

    def level_with_leader(self, within: float) -> int:
        """How many sound starts are this near the best one, itself included."""
        sound = self.objectives[self.statuses != COLLAPSING]
        return int(np.count_nonzero(sound > sound.max(initial=-np.inf) - within))

    def _has_collapsed(self, start: int) -> bool:
        return bool(self.statuses[start] == COLLAPSING)

    def _advance(self, running: Integers, steps: int) -> None:
        data, rules = self._data, self._rules
        d, n_rows = data.columns.shape
        passes = (densities_of(d), self._chain, moments_of(d))
        traces = np.full((len(self.statuses), steps), np.nan)

        def run(chosen: Integers) -> None:
            room = room_for(data, rules.n_states, self.vectors[chosen[0]])
            state = (self._vectors, self.statuses, traces)
            advance(*passes, data, rules, chosen, *state, *room)

        work = len(running) * steps * n_rows * rules.n_states * (d + 4)
        ways = min(free_cores(), len(running), 1 + work // _WORTH_A_THREAD)
        split_work(run, [running[turn::ways].copy() for turn in range(ways)])
        self._traces.append(traces)
        self.steps += steps
        self.objectives = np.fmax(self.objectives, np.fmax.reduce(traces, axis=1))
        self.entered[running] = True
        ranked = np.lexsort((-self.objectives, self.statuses == COLLAPSING))
        self._ranked = ranked[self.entered[ranked]]
        self._stand(self.standing)

    def _stand(self, starts: Integers) -> None:
        in_race = np.zeros(len(self.statuses), bool)
        in_race[starts] = True
        self.standing = self._ranked[in_race[self._ranked]]
