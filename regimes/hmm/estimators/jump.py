"""The jump model as an estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from regimes.hmm.compiler.kernels import as_floats
from regimes.hmm.contract import Recipe
from regimes.hmm.estimators.base import StateEstimator, seed_of
from regimes.hmm.jump.model import Jump
from regimes.hmm.jump.search import MAX_STEPS, JumpSearch


class JumpModel(StateEstimator):
    """State centres and a penalty per switch, on features that `fit` standardises.

    Its probabilities are weights that rank the states by cost, not frequencies. A penalty so high
    that a state goes unused leaves NaN in that row of `means_`.
    """

    def __init__(
        self,
        n_components: int = 2,
        jump_penalty: float = Recipe.jump_penalty,
        *,
        n_iter: int = MAX_STEPS,
        n_init: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.jump_penalty = jump_penalty
        self.n_iter = n_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Fit the model. States are numbered by their centre on the first feature."""
        columns, edges = self._rows(X, lengths, fitting=True)
        recipe = Recipe(
            n_states=int(self.n_components),
            jump_penalty=self.jump_penalty,
            n_starts=self.n_init,
            max_steps=self.n_iter,
            seed=seed_of(self.random_state),
        )
        fit = JumpSearch().fit(columns, recipe, edges)
        model = fit.model.reordered(np.argsort(fit.model.means[:, 0]))
        self.means_, self.scale_, self.transmat_ = model.means, model.scale, model.transitions
        self.labels_, self.objective_ = model.best_path(columns, edges)[0], float(fit.trace[-1])
        self._record(fit)
        return self

    def _model(self) -> Jump:
        check_is_fitted(self, "means_")
        return Jump(as_floats(self.means_), self.scale_, self.jump_penalty, self.transmat_)

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Minus the objective on X, so that higher is better. It is not a likelihood."""
        return self.decode(X, lengths)[0]
