"""The models with scikit-learn's conventions and hmmlearn's names.

X is (rows, features), and NaN in it means missing. `lengths` splits it into sequences.
"""

import math
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from regimes.errors import InputError
from regimes.hmm.compiled import Floats, Integers, as_floats
from regimes.hmm.em import Recipe, fit_hmm
from regimes.hmm.inference import stationary
from regimes.hmm.jump import DEFAULT_PENALTY, Jump
from regimes.hmm.jump_search import JumpRecipe, fit_jump
from regimes.hmm.model import HiddenMarkov
from regimes.hmm.observations import check_shape, sequence_edges
from regimes.hmm.outcome import Fit, Stop


class Monitor(NamedTuple):
    """The winning start's progress, under hmmlearn's names."""

    converged: bool
    iter: int
    history: Floats


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


class _StateModel(BaseEstimator):
    def _model(self) -> HiddenMarkov | Jump:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _rows(
        self, X: ArrayLike, lengths: ArrayLike | None, fitting: bool = False
    ) -> tuple[Floats, Integers]:
        try:
            rows = validate_data(
                self, X, reset=fitting, dtype=np.float64, ensure_all_finite="allow-nan"
            )
        except (ValueError, TypeError) as error:
            raise InputError(str(error)) from error
        if fitting:
            for name in ("n_components", "n_iter", "n_init"):
                value = getattr(self, name)
                if not (isinstance(value, Integral) and int(value) > 0) and (name, value) != (
                    "n_init",
                    None,
                ):
                    raise InputError(f"{name} must be a positive whole number, not {value!r}.")
        elif rows.shape[1] != (expected := self._model().means.shape[1]):
            raise InputError(f"X has {rows.shape[1]} features, but the model has {expected}.")
        return rows.T, sequence_edges(len(rows), lengths)

    def _record(self, fit: Fit[object]) -> None:
        self.converged_ = fit.stop is Stop.CONVERGED
        self.stop_reason_ = str(fit.stop)
        self.n_iter_ = len(fit.trace)
        self.monitor_ = Monitor(self.converged_, self.n_iter_, fit.trace)

    def decode(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Integers]:
        """The best path's log weight, and the path."""
        path, weight = self._model().best_path(*self._rows(X, lengths))
        return weight, path

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The best (Viterbi) path. Each row's state depends on later rows too."""
        return self.decode(X, lengths)[1]

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """State probabilities given all rows, later ones included."""
        return self._model().beliefs(*self._rows(X, lengths), smooth=True).probabilities.T

    def filter_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """State probabilities given each row and the rows before it."""
        return self._model().beliefs(*self._rows(X, lengths), smooth=False).probabilities.T

    def predict_online(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The leading state given each row and the rows before it."""
        return np.asarray(self.filter_proba(X, lengths).argmax(axis=1))


class GaussianHMM(_StateModel):
    """A hidden Markov model with Gaussian states, fitted by EM from many starts.

    `covariance_type` is "full", "diag" or "tied". `n_iter` limits each start's steps, and `tol` is
    the gain in log-likelihood at which it has converged. `n_init` is the number of starts, by
    default chosen from the size of the problem. `training="hard"` fits to the best path alone.

    States are numbered from the narrowest to the widest. To use known parameters, set `startprob_`,
    `transmat_`, `means_` and `covars_` instead of calling `fit`.
    """

    _heavy_tails = False

    def __init__(
        self,
        n_components: int = 3,
        covariance_type: str = "full",
        *,
        n_iter: int = Recipe.max_steps,
        tol: float = Recipe.tolerance,
        n_init: int | None = None,
        training: str = "soft",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.n_iter = n_iter
        self.tol = tol
        self.n_init = n_init
        self.training = training
        self.random_state = random_state

    def fit(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Fit the model. `stop_reason_` says why it stopped."""
        columns, edges = self._rows(X, lengths, fitting=True)
        if self.training not in ("soft", "hard"):
            raise InputError('training must be "soft" or "hard".')
        recipe = Recipe(
            n_states=int(self.n_components),
            covariance=self.covariance_type,
            heavy_tails=self._heavy_tails,
            hard=self.training == "hard",
            n_starts=self.n_init,
            max_steps=self.n_iter,
            tolerance=self.tol,
            seed=_seed(self.random_state),
        )
        fit = fit_hmm(columns, recipe, edges)
        widths = np.log(np.diagonal(fit.model.covariances, axis1=1, axis2=2)).sum(axis=1)
        model = fit.model.reordered(np.lexsort((fit.model.means[:, 0], widths)))
        self.startprob_, self.transmat_ = model.start, model.transitions
        self.means_, self.covars_ = model.means, model.covariances
        if model.dof is not None:
            self.dof_ = model.dof
        self.variance_floored_ = fit.floored
        self._record(fit)
        return self

    def _model(self) -> HiddenMarkov:
        check_is_fitted(
            self, ["startprob_", "transmat_", "means_", "covars_"] + ["dof_"] * self._heavy_tails
        )
        start, transitions = as_floats(self.startprob_), as_floats(self.transmat_)
        means, covariances = as_floats(self.means_), as_floats(self.covars_)
        n, d = len(start), means.shape[-1]
        check_shape(n, d)
        if self.covariance_type == "diag" and covariances.shape == (n, d):
            covariances = covariances[:, :, None] * np.eye(d)
        elif self.covariance_type == "tied" and covariances.shape == (d, d):
            covariances = np.tile(covariances, (n, 1, 1))
        dof = as_floats(self.dof_) if self._heavy_tails else None
        shapes = (start.shape, transitions.shape, means.shape, covariances.shape)
        if shapes != ((n,), (n, n), (n, d), (n, d, d)) or not np.isfinite(means).all():
            raise InputError(f"The parameters do not describe {n} states of {d} features.")
        if dof is not None and (dof.shape != (n,) or not (np.isfinite(dof) & (dof > 0)).all()):
            raise InputError("dof_ must hold one positive number for each state.")
        rows = np.vstack([start, transitions])
        if (rows < 0).any() or not np.allclose(rows.sum(axis=1), 1.0):
            raise InputError(
                "startprob_ and each row of transmat_ must be probabilities that sum to 1."
            )
        return HiddenMarkov(start, transitions, means, covariances, dof)

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-likelihood of X."""
        return self._model().beliefs(*self._rows(X, lengths), smooth=False).log_likelihood

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Floats]:
        """`score` and `predict_proba` in one pass."""
        beliefs = self._model().beliefs(*self._rows(X, lengths), smooth=True)
        return beliefs.log_likelihood, beliefs.probabilities.T

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Floats, Integers]:
        """Random rows and their states."""
        seed = _seed(self.random_state if random_state is None else random_state)
        return self._model().sample(n_samples, np.random.default_rng(seed))

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion; lower is better."""
        size = self._model().free_parameters(self.covariance_type)
        return 2.0 * size - 2.0 * self.score(X, lengths)

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion; lower is better."""
        size = self._model().free_parameters(self.covariance_type)
        return size * math.log(np.shape(X)[0]) - 2.0 * self.score(X, lengths)

    def get_stationary_distribution(self) -> Floats:
        """The long-run share of each state."""
        return stationary(self._model().transitions)


class StudentHMM(GaussianHMM):
    """Like `GaussianHMM`, with Student-t states whose degrees of freedom `dof_` are fitted.

    `covars_` holds scale matrices: a state's covariance is `covars_ * dof_ / (dof_ - 2)`.
    """

    _heavy_tails = True


class JumpModel(_StateModel):
    """State centres and a penalty per switch, on features that `fit` standardises.

    Its probabilities are weights that rank the states by cost, not frequencies. A penalty so high
    that a state goes unused leaves NaN in that row of `means_`.
    """

    def __init__(
        self,
        n_components: int = 2,
        jump_penalty: float = DEFAULT_PENALTY,
        *,
        n_iter: int = JumpRecipe.max_steps,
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
        recipe = JumpRecipe(
            int(self.n_components),
            self.jump_penalty,
            self.n_init,
            self.n_iter,
            seed=_seed(self.random_state),
        )
        fit = fit_jump(columns, recipe, edges)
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
