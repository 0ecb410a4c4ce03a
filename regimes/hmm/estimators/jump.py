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
from regimes.hmm.screening.fitting import fit_screened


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

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> Self:
        """Fit the model. States are numbered by their centre on the first feature."""
        columns, edges = self._training_rows(X, y, lengths)
        recipe = Recipe(
            n_states=int(self.n_components),
            jump_penalty=self.jump_penalty,
            n_starts=self.n_init,
            max_steps=self.n_iter,
            seed=seed_of(self.random_state),
        )
        screened = fit_screened(JumpSearch(), columns, recipe, edges)
        fit, repeats = screened.fit, screened.repeats
        model = fit.model.reordered(np.argsort(repeats.all_means(fit.model.means)[:, 0]))
        self.means_, self.transmat_ = repeats.all_means(model.means), model.transitions
        self.scale_ = np.empty(len(columns))
        self.scale_[repeats.kept] = model.scale
        self.scale_[repeats.repeated] = np.nanstd(columns[repeats.repeated], axis=1)
        self.labels_ = model.best_path(columns[repeats.kept], edges)[0]
        self.objective_ = float(fit.trace[-1])
        self._record(screened)
        return self

    def _model(self) -> Jump:
        check_is_fitted(self, "means_")
        kept = self._kept(len(self.scale_))
        means = as_floats(as_floats(self.means_)[:, kept])
        return Jump(means, self.scale_[kept], self.jump_penalty, self.transmat_)

    def score(
        self, X: ArrayLike, y: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> float:
        """Minus the objective on X, so that higher is better. It is not a likelihood."""
        return self._model().best_path(*self._rows(X, lengths, y))[1]
