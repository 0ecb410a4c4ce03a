"""The models for tables, each a scikit-learn estimator built from the settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn import svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regimes.arrays import Floats
from regimes.errors import InputError
from regimes.learn.compare.components import leading_components
from regimes.learn.compare.estimators import (
    OnComponents,
    ShrunkTowardsUnit,
    StepAwareGaussianNB,
    Threshold,
)
from regimes.learn.compare.settings import KERNELS, ModelSettings

BASELINE, SAME_AS_TODAY = "baseline", "same_as_today"
#: A covariance of more columns than this costs too much to invert in every fold.
MOST_COMPONENTS = 300
_KERNEL_STEPS = 500_000
#: libsvm takes a kernel one pair of rows at a time. From this width, a matrix product is quicker.
_WIDE = 50
#: Up to this many rows, that matrix is smaller than the cache that libsvm would fill instead.
KERNEL_BLOCK = 2000


@dataclass(frozen=True, eq=False)
class Lesson:
    """Encoded rows to learn from. Models that are given the same one share its components."""

    X: Any
    y: Any
    classes: tuple[str, ...]
    _found: list[Floats] = field(default_factory=list, init=False, repr=False)

    @property
    def components(self) -> Floats:
        # Not a cached_property: in Python 3.11 its one lock would make all folds take turns.
        if not self._found:
            self._found.append(leading_components(self.X, min(MOST_COMPONENTS, len(self.X) - 1)))
        return self._found[0]

    def priors(self, settings: ModelSettings) -> Floats | None:
        """For the classes present in `y`, or None for their shares of it."""
        if not (weights := settings.class_weights(self.classes)):
            return None
        present = np.array(weights, np.float64)[np.unique(self.y)]
        return np.asarray(present / present.sum())


@dataclass(frozen=True)
class Model:
    """`uses` names the settings that it reads, and `view` the form of its input."""

    name: str
    build: Callable[[ModelSettings, Lesson], Any]
    uses: tuple[str, ...] = ()
    view: str = "scaled"


def with_few_enough_columns(estimator: Any, lesson: Lesson) -> Any:
    """Behind the leading principal components, if there are too many columns."""
    if lesson.X.shape[1] <= MOST_COMPONENTS:
        return estimator
    return make_pipeline(OnComponents(lesson.components), estimator)


def _gaussian_nb(settings: ModelSettings, lesson: Lesson) -> Any:
    return StepAwareGaussianNB(
        priors=lesson.priors(settings), var_smoothing=settings.variance_smoothing
    )


def bernoulli_nb(settings: ModelSettings, lesson: Lesson) -> Any:
    """For input that is 0 or 1 already."""
    return BernoulliNB(alpha=settings.smoothing, binarize=None, class_prior=lesson.priors(settings))


def multinomial_nb(settings: ModelSettings, lesson: Lesson) -> Any:
    return MultinomialNB(alpha=settings.smoothing, class_prior=lesson.priors(settings))


def _threshold_nb(settings: ModelSettings, lesson: Lesson) -> Any:
    return make_pipeline(Threshold(settings.threshold), bernoulli_nb(settings, lesson))


def _trees_nb(settings: ModelSettings, lesson: Lesson) -> Any:
    trees = RandomTreesEmbedding(30, max_depth=5, random_state=0)
    return make_pipeline(trees, bernoulli_nb(settings, lesson))


def _discriminant(quadratic: bool, settings: ModelSettings, lesson: Lesson) -> Any:
    kind = QuadraticDiscriminantAnalysis if quadratic else LinearDiscriminantAnalysis
    estimator = kind(
        solver="eigen" if quadratic else "lsqr",
        priors=lesson.priors(settings),
        covariance_estimator=ShrunkTowardsUnit(settings.shrinkage),
        tol=0.0,
    )
    return with_few_enough_columns(estimator, lesson)


def _logistic(settings: ModelSettings, _lesson: Lesson) -> Any:
    return LogisticRegression(C=settings.C, tol=settings.tolerance / 10, max_iter=500)


def _linear_svc(settings: ModelSettings, _lesson: Lesson) -> Any:
    # The primal solver: the dual one draws on a random state that all threads share.
    return svm.LinearSVC(settings.penalty, dual=False, C=settings.C, tol=settings.tolerance)


def _kernel_options(settings: ModelSettings, lesson: Lesson, kernel: str) -> dict[str, Any]:
    rows, columns = lesson.X.shape
    shape = {
        "gamma": settings.gamma or 1 / columns,
        "degree": int(settings.degree),
        "coef0": settings.coef0,
    }
    options = {"kernel": kernel, "tol": settings.tolerance, "max_iter": _KERNEL_STEPS, **shape}
    # Only under its own name does the linear kernel give the weights that explain a row.
    if kernel != "linear" and columns >= _WIDE and rows <= KERNEL_BLOCK:
        options["kernel"] = partial(pairwise_kernels, metric=kernel, filter_params=True, **shape)
    return options


def _svc(kernel: str, settings: ModelSettings, lesson: Lesson) -> Any:
    return svm.SVC(C=settings.C, **_kernel_options(settings, lesson, kernel))


def _nu_svc(settings: ModelSettings, lesson: Lesson) -> Any:
    sizes = np.unique(lesson.y, return_counts=True)[1]
    largest = 2 * sizes.min() / (sizes.min() + sizes.max())
    if settings.nu is not None and settings.nu >= largest:
        raise InputError(
            f"Classes this unequal need nu below {largest:.3g}. Lower it, or clear it."
        )
    nu = settings.nu or largest / 2
    return svm.NuSVC(nu=nu, **_kernel_options(settings, lesson, settings.kernel))


def _svr(settings: ModelSettings, lesson: Lesson) -> Any:
    return _scaled(svm.SVR(C=settings.C, **_kernel_options(settings, lesson, settings.kernel)))


def _nu_svr(settings: ModelSettings, lesson: Lesson) -> Any:
    options = _kernel_options(settings, lesson, settings.kernel)
    return _scaled(svm.NuSVR(nu=settings.nu or 0.5, C=settings.C, **options))


def _linear_svr(settings: ModelSettings, _lesson: Lesson) -> Any:
    loss = {"loss": "squared_epsilon_insensitive", "epsilon": 0.1, "dual": False}
    return _scaled(svm.LinearSVR(C=settings.C, tol=settings.tolerance, **loss))


def _scaled(regressor: Any) -> Any:
    """C and the width of the tube then mean the same in any unit of the target."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


_COUNTING = ("smoothing", "priors")
_SOLVING = ("tolerance", "kernel_rows")
KERNEL_SETTINGS = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}
_ANY_KERNEL = ("kernel", *_SOLVING)

MAJORITY = Model("Baseline: commonest class", lambda _settings, _lesson: DummyClassifier())
CLASSIFIERS = {
    "gaussian_nb": Model("Gaussian NB", _gaussian_nb, ("variance_smoothing", "priors")),
    "bernoulli_nb": Model("Bernoulli NB", _threshold_nb, ("threshold", *_COUNTING)),
    "multinomial_nb": Model("Multinomial NB", multinomial_nb, _COUNTING, "counts"),
    "trees_nb": Model("Random trees + Bernoulli NB", _trees_nb, _COUNTING),
    "lda": Model("LDA", partial(_discriminant, False), ("shrinkage", "priors")),
    "qda": Model("QDA", partial(_discriminant, True), ("shrinkage", "priors")),
    "logistic": Model("Logistic regression", _logistic, ("C", "tolerance")),
    **{
        f"svc_{kernel}": Model(
            f"SVC ({name})", partial(_svc, kernel), ("C", *KERNEL_SETTINGS[kernel], *_SOLVING)
        )
        for kernel, name in KERNELS.items()
    },
    "nu_svc": Model("NuSVC", _nu_svc, ("nu", *_ANY_KERNEL)),
    "linear_svc": Model("LinearSVC", _linear_svc, ("C", "penalty", "tolerance")),
    BASELINE: MAJORITY,
}
REGRESSORS = {
    "svr": Model("SVR", _svr, ("C", *_ANY_KERNEL)),
    "nu_svr": Model("NuSVR", _nu_svr, ("C", "nu", *_ANY_KERNEL)),
    "linear_svr": Model("LinearSVR", _linear_svr, ("C", "tolerance")),
    "linear": Model("Linear regression", lambda _settings, _lesson: LinearRegression()),
    BASELINE: Model("Baseline: the mean", lambda _settings, _lesson: DummyRegressor()),
}


def settings_used(model: Model, kernel: str) -> tuple[str, ...]:
    """With those of the chosen kernel, where the model leaves that open."""
    return model.uses + (KERNEL_SETTINGS[kernel] if "kernel" in model.uses else ())
