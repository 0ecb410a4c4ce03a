"""What every model family takes and returns. It loads no compiler.

`columns` are (features, rows) values, in which NaN means missing. `edges` holds the first row of
each sequence, then the number of rows; None means one sequence. `alarms` holds, for each row, log
odds from outside the features against every state but the last.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from regimes.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Prior:
    """Imagined rows that join the real ones, described by state in the features' own units."""

    moves: Floats  # (from, to) counts; each row of them adds up to that state's imagined rows
    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class Recipe:
    """The model to fit, and how hard to search for it. A family reads the fields that it has."""

    n_states: int = 3
    n_starts: int | None = None  # random starts; by default, chosen from the size of the problem
    max_steps: int | None = None  # of each start; by default, the search's own limit
    min_rows: float = 0.0  # a state with fewer has collapsed
    seed: int = 0

    # Hidden Markov models
    covariance: str = "full"
    hard: bool = False  # Viterbi training
    finish_all: bool = False  # run every start to its end instead of dropping those behind
    tolerance: float = 2e-3  # the gain of one step below which a start has converged
    min_variance_ratio: float = 1e-5  # a state this much narrower than the average has collapsed
    row_weight: float = 1.0  # of each log density: under 1 where rows repeat each other's evidence
    prior: Prior | None = None  # it is also the only start, so the states keep its order
    alarms: Floats | None = None

    # The jump model
    jump_penalty: float = 50.0  # halved until some start gives every state `min_rows`


class Filtered(NamedTuple):
    """What is known at each row, from that row and those before it."""

    filtered: Floats  # (states, rows) probabilities
    log_likelihood: float  # of all the rows; NaN for a model that has none


class Smoothed(NamedTuple):
    """What is known of each row in hindsight, from all the rows."""

    smoothed: Floats  # (states, rows) probabilities
    log_likelihood: float  # of all the rows; NaN for a model that has none


class Model(Protocol):
    """A model of any family, with known parameters."""

    @property
    def means(self) -> Floats:
        """(states, features), in the features' own units."""

    @property
    def transitions(self) -> Floats:
        """(from, to) probabilities."""

    def filter(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Filtered:
        """State probabilities given each row and the rows before it."""

    def smooth(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Smoothed:
        """State probabilities given all rows, later ones included."""

    def filter_next(
        self, columns: Floats, candidates: Floats, alarms: Floats | None = None
    ) -> Floats:
        """The filtered probabilities that each candidate would give, were it the next row.

        `alarms` covers the rows, then the candidates.
        """

    def log_likelihood(self, columns: Floats) -> float:
        """With every row counted in full; NaN for a model that has none."""

    def best_path(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> tuple[Integers, float]:
        """The best path given all rows, and its log weight."""

    def feature_fits(self, columns: Floats) -> Floats:
        """(states, features, rows): how well each feature alone suits each state, as a log."""

    def free_parameters(self) -> int:
        """How many numbers were fitted."""

    def reordered(self, order: Integers) -> Self:
        """The same model, in which state k is what was state `order[k]`."""


class Extensible(Model, Protocol):
    """The model of a family that takes a prior."""

    def extended(self, means: Floats, variances: Floats, weights: Floats) -> Self:
        """With further features, each of one variance in all states and at its own row weight."""


Model_co = TypeVar("Model_co", bound=Model, covariant=True)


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

    A hidden Markov model's objective is its log-likelihood plus any priors, and rises. A jump
    model's is its cost, and falls.
    """

    model: Model_co
    stop: Stop
    trace: Floats  # the winner's objective after each step
    objectives: Floats  # where each start ended or was dropped; NaN if a state collapsed
    floored: bool = False  # whether variances had to be held up to prevent a collapse
    remedies: tuple[str, ...] = ()  # what had to be changed to get a fit, as plain sentences

    @property
    def starts_at_best(self) -> int:
        """How many starts ended within 1 of the winner."""
        return int((np.abs(self.objectives - self.trace[-1]) <= 1.0).sum())


class Search(Protocol[Model_co]):
    """How a family is fitted."""

    def fit(
        self,
        columns: Floats,
        recipe: Recipe,
        edges: Integers | None = None,
        warm: Sequence[Any] = (),
    ) -> Fit[Model_co]:
        """The best of the random starts and the `warm` ones, which are models of this family."""

    def is_compiled(self) -> bool:
        """Whether this process has compiled the search, or loaded it from disk."""
