"""Hidden Markov models as estimators."""

import math
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.hmm.compiler.kernels import as_floats
from regimes.hmm.contract import Recipe
from regimes.hmm.em.search import MAX_STEPS, EMSearch
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.emissions.student_t import StudentT
from regimes.hmm.estimators.base import StateEstimator, seed_of
from regimes.hmm.inference.paths import stationary
from regimes.hmm.markov import HiddenMarkov
from regimes.hmm.observations import check_shape
from regimes.hmm.screening.fitting import fit_screened


class GaussianHMM(StateEstimator):
    """A hidden Markov model with Gaussian states, fitted by EM from many starts.

    `covariance_type` is "full", "diag" or "tied". `n_iter` limits each start's steps, and `tol` is
    the gain in log-likelihood at which it has converged. `n_init` is the number of starts, by
    default chosen from the size of the problem. `training="hard"` fits to the best path alone.

    States are numbered from the narrowest to the widest. To use known parameters, set `startprob_`,
    `transmat_`, `means_` and `covars_` instead of calling `fit`.
    """

    _emissions: ClassVar[type[Gaussian]] = Gaussian

    def __init__(
        self,
        n_components: int = 3,
        covariance_type: str = "full",
        *,
        n_iter: int = MAX_STEPS,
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

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> Self:
        """`stop_reason_` says why the fit stopped, and a `FitWarning` what it left out."""
        columns, edges = self._training_rows(X, y, lengths)
        if self.training not in ("soft", "hard"):
            raise InputError('training must be "soft" or "hard".')
        recipe = Recipe(
            n_states=int(self.n_components),
            covariance=self.covariance_type,
            hard=self.training == "hard",
            n_starts=self.n_init,
            max_steps=self.n_iter,
            tolerance=self.tol,
            seed=seed_of(self.random_state),
        )
        screened = fit_screened(EMSearch(self._emissions), columns, recipe, edges)
        fit, repeats = screened.fit, screened.repeats
        emissions = fit.model.emissions
        widths = np.log(np.diagonal(emissions.covariances, axis1=1, axis2=2)).sum(axis=1)
        model = fit.model.reordered(np.lexsort((emissions.means[:, 0], widths)))
        means = repeats.all_means(model.means)
        covariances = repeats.all_covariances(model.emissions.covariances)
        if self.covariance_type == "diag":
            covariances *= np.eye(len(columns))
        self.startprob_, self.transmat_ = model.start, model.transitions
        self._set_emissions(replace(model.emissions, means=means, covariances=covariances))
        self.variance_floored_ = fit.floored
        self._record(screened)
        return self

    def _model(self) -> HiddenMarkov:
        model = self._whole_model()
        kept = self._kept(model.means.shape[1])
        return replace(model, emissions=model.emissions.of_features(kept))

    def _whole_model(self) -> HiddenMarkov:
        """The model that the attributes describe, which the user may have set."""
        check_is_fitted(self, ["startprob_", "transmat_", "means_", "covars_"])
        start, transitions = as_floats(self.startprob_), as_floats(self.transmat_)
        n = len(start)
        if start.shape != (n,) or transitions.shape != (n, n):
            raise InputError(f"startprob_ and transmat_ do not describe {n} states.")
        rows = np.vstack([start, transitions])
        if (rows < 0).any() or not np.allclose(rows.sum(axis=1), 1.0):
            raise InputError(
                "startprob_ and each row of transmat_ must be probabilities that sum to 1."
            )
        return HiddenMarkov(start, transitions, self._get_emissions(n))

    def _set_emissions(self, emissions: Gaussian) -> None:
        self.means_, self.covars_ = emissions.means, emissions.covariances

    def _get_emissions(self, n: int) -> Gaussian:
        means, covariances = as_floats(self.means_), as_floats(self.covars_)
        d = means.shape[-1]
        check_shape(n, d)
        if self.covariance_type == "diag" and covariances.shape == (n, d):
            covariances = covariances[:, :, None] * np.eye(d)
        elif self.covariance_type == "tied" and covariances.shape == (d, d):
            covariances = np.tile(covariances, (n, 1, 1))
        if (means.shape, covariances.shape) != ((n, d), (n, d, d)) or not np.isfinite(means).all():
            raise InputError(f"The parameters do not describe {n} states of {d} features.")
        return Gaussian(means, covariances)

    def score(
        self, X: ArrayLike, y: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> float:
        """The log-likelihood of X."""
        return self._model().filter(*self._rows(X, lengths, y)).log_likelihood

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Floats]:
        """`score` and `predict_proba` in one pass."""
        smoothed, log_likelihood = self._model().smooth(*self._rows(X, lengths))
        return log_likelihood, smoothed.T

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Floats, Integers]:
        """Random rows and their states."""
        seed = seed_of(self.random_state if random_state is None else random_state)
        return self._whole_model().sample(n_samples, np.random.default_rng(seed))

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion; lower is better."""
        size = self._model().free_parameters(self.covariance_type)
        return 2.0 * size - 2.0 * self.score(X, lengths=lengths)

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion; lower is better."""
        size = self._model().free_parameters(self.covariance_type)
        return size * math.log(np.shape(X)[0]) - 2.0 * self.score(X, lengths=lengths)

    def get_stationary_distribution(self) -> Floats:
        """The long-run share of each state."""
        return stationary(self._model().transitions)


class StudentHMM(GaussianHMM):
    """Like `GaussianHMM`, with Student-t states whose degrees of freedom `dof_` are fitted.

    `covars_` holds scale matrices: a state's covariance is `covars_ * dof_ / (dof_ - 2)`.
    """

    _emissions = StudentT

    def _set_emissions(self, emissions: Gaussian) -> None:
        super()._set_emissions(emissions)
        self.dof_ = 1.0 / emissions.tails

    def _get_emissions(self, n: int) -> StudentT:
        gaussian = super()._get_emissions(n)
        check_is_fitted(self, "dof_")
        dof = as_floats(self.dof_)
        if dof.shape != (n,) or not (np.isfinite(dof) & (dof > 0)).all():
            raise InputError("dof_ must hold one positive number for each state.")
        return StudentT(gaussian.means, gaussian.covariances, dof)
