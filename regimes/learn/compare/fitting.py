"""One model fitted to encoded rows, and its answers for others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.learn.compare.estimators import OnComponents
from regimes.learn.compare.models import KERNEL_BLOCK, Lesson, Model
from regimes.learn.compare.settings import ModelSettings

_KEPT_OF_EACH_CLASS = 5


class Answers(NamedTuple):
    """`scores` is (rows, classes): probabilities, or else numbers that only rank the rows."""

    predicted: NDArray[Any]
    scores: Floats | None = None
    probabilistic: bool = False


@dataclass(frozen=True, eq=False)
class Fitted:
    """`rows` are those of its input that it learned from. A regressor has no classes."""

    estimator: Any
    n_classes: int
    rows: Integers
    remarks: tuple[str, ...]

    @property
    def last_step(self) -> Any:
        return _last_step(self.estimator)

    def last_input(self, X: Any) -> Any:
        """Encoded rows as the last step sees them."""
        return self.estimator[:-1].transform(X) if isinstance(self.estimator, Pipeline) else X

    def answer(self, X: Any) -> Answers:
        if not self.n_classes:
            return Answers(_finite(self._ask(self.estimator.predict, X)))
        probabilistic = hasattr(self.estimator, "predict_proba")
        if probabilistic:
            known = self.estimator.predict_proba(X)
        else:
            known = self._ask(self.estimator.decision_function, X)
            known = np.column_stack([-known, known]) if known.ndim == 1 else known
        scores = np.full((X.shape[0], self.n_classes), 0.0 if probabilistic else -1e300)
        scores[:, self.estimator.classes_] = _finite(known)
        return Answers(scores.argmax(axis=1), scores, probabilistic)

    def _ask(self, method: Callable[[Any], Floats], X: Any) -> Floats:
        """A kernel that is taken as a whole matrix gets the rows in blocks, to bound its memory."""
        if not callable(getattr(self.last_step, "kernel", None)):
            return method(X)
        block = KERNEL_BLOCK // 4
        return np.concatenate([method(X[k : k + block]) for k in range(0, len(X), block)])


def fit(model: Model, settings: ModelSettings, lesson: Lesson) -> Fitted:
    """Raises InputError, with the reason, for a model that cannot run."""
    rows, remarks = np.arange(len(lesson.y)), []
    if "kernel_rows" in model.uses and len(rows) > settings.kernel_rows:
        rows = sample_rows(lesson.y, int(settings.kernel_rows))
        lesson = Lesson(lesson.X[rows], lesson.y[rows], lesson.classes)
        remarks.append(f"Trained on a random sample of {len(rows):,} rows.")
    try:
        estimator = model.build(settings, lesson).fit(lesson.X, lesson.y)
    except InputError:
        raise
    except (ValueError, ArithmeticError, MemoryError) as error:
        cause = str(error).partition("\n")[0] or "There is not enough memory."
        if "nu" in model.uses and "not finite" in cause:
            cause = "The classes overlap too much to leave a margin. Raise nu, or use SVC."
        raise InputError(
            f"It cannot be fitted to these rows with these settings. {cause}"
        ) from error

    last = _last_step(estimator)
    if np.max(getattr(last, "n_iter_", 0)) >= getattr(last, "max_iter", 1):
        remarks.append("Stopped before it converged: try a smaller C or a larger tolerance.")
    if isinstance(estimator, Pipeline) and isinstance(estimator[0], OnComponents):
        remarks.append("Fitted to the leading principal components of the columns.")
    return Fitted(estimator, len(lesson.classes), rows, tuple(remarks))


def sample_rows(y: NDArray[Any], most: int) -> Integers:
    """At most so many rows, at random, but with a few of even the rarest class."""
    order = np.random.default_rng(0).permutation(len(y))
    if y.dtype.kind != "f" and len(y) > most:
        spare = np.ones(len(y), bool)
        for code in np.unique(y):
            spare[np.flatnonzero(y[order] == code)[:_KEPT_OF_EACH_CLASS]] = False
        order, most = order[np.argsort(spare, kind="stable")], max(most, int(np.sum(~spare)))
    return np.sort(order[:most])


def _last_step(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        return estimator[-1]
    return getattr(estimator, "regressor_", estimator)


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError("Its answers overflow on these rows. Try milder settings.")
    return values
