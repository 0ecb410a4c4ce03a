"""What a fit returns, for every model family."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

import numpy as np

from regimes.hmm.compiled import Floats

Model_co = TypeVar("Model_co", covariant=True)


class Stop(StrEnum):
    """Why the fit stopped."""

    CONVERGED = "converged"
    STEP_LIMIT = "step_limit"
    COLLAPSE = "collapse"

    @property
    def explanation(self) -> str:
        """A plain sentence."""
        return {
            Stop.CONVERGED: "The fit converged: a further step gained next to nothing.",
            Stop.STEP_LIMIT: "The fit was still improving when it reached its limit of steps.",
            Stop.COLLAPSE: "The fit stopped early, because a state was shrinking onto a few rows. "
            "The data supports fewer states.",
        }[self]


@dataclass(frozen=True, eq=False)
class Fit(Generic[Model_co]):
    """The best of many starts.

    A hidden Markov model's objective is its log-likelihood plus faint priors, and rises. A jump
    model's is its cost, and falls.
    """

    model: Model_co
    stop: Stop
    trace: Floats  # the winner's objective after each step
    objectives: Floats  # where each start ended or was dropped; NaN if a state collapsed
    floored: bool = False  # whether variances had to be held up to prevent a collapse

    @property
    def starts_at_best(self) -> int:
        """How many starts ended within 1 of the winner."""
        return int((np.abs(self.objectives - self.trace[-1]) <= 1.0).sum())
