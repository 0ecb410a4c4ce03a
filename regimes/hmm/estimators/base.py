"""What the estimators share: checking input, and reading states from a fitted model."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from regimes.arrays import Floats, Integers
from regimes.errors import FitWarning, InputError
from regimes.hmm.compiler.kernels import as_floats
from regimes.hmm.contract import Fit, Model, Stop
from regimes.hmm.observations import sequence_edges
from regimes.hmm.screening.fitting import Screened
from regimes.options import require_whole

_LARGEST = 1e100  # squares, and sums of them, must not overflow


class Monitor(NamedTuple):
    """The winning start's progress, under hmmlearn's names."""

    converged: bool
    iter: int
    history: Floats


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


def _lengths_from(y: ArrayLike | None, lengths: ArrayLike | None, n_rows: int) -> ArrayLike | None:
    """The second argument is a target for scikit-learn, and `lengths` for hmmlearn.

    A target has a value for each row. Lengths do only if all are 1, which is refused.
    """
    if y is None:
        return lengths
    second = np.asarray(y)
    if second.shape[:1] != (n_rows,):
        if lengths is not None:
            raise InputError(f"y must have a value for each of the {n_rows} rows, or be None.")
        return y
    could_be_lengths = second.ndim == 1 and (second == 1).all()
    if could_be_lengths and lengths is None and n_rows > 1:
        raise InputError(
            "A 1 for every row could be y or lengths. Pass lengths by name, or leave y out."
        )
    return lengths


class StateEstimator(BaseEstimator):
    """States read from a fitted model. `y` is accepted for the sake of pipelines, and ignored."""

    n_components: int
    n_iter: int
    n_init: int | None
    means_: Floats

    def _model(self) -> Model:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _columns(self, X: ArrayLike, fitting: bool) -> Floats:
        try:
            rows: Floats = validate_data(
                self, X, reset=fitting, dtype=np.float64, ensure_all_finite="allow-nan"
            )
        except (ValueError, TypeError) as error:
            raise InputError(str(error)) from error
        if (np.abs(rows) > _LARGEST).any():
            raise InputError(f"X has values beyond {_LARGEST:g}. Write a missing value as NaN.")
        return as_floats(rows.T)

    def _rows(
        self, X: ArrayLike, lengths: ArrayLike | None, y: ArrayLike | None = None
    ) -> tuple[Floats, Integers]:
        """The features that the model reads, and the edges of the sequences."""
        columns = self._columns(X, fitting=False)
        d, n_rows = columns.shape
        if d != (expected := np.shape(self.means_)[1]):
            raise InputError(f"X has {d} features, but the model has {expected}.")
        return columns[self._kept(d)], sequence_edges(n_rows, _lengths_from(y, lengths, n_rows))

    def _kept(self, n_features: int) -> Integers:
        return np.delete(np.arange(n_features), getattr(self, "repeated_features_", []))

    def _training_rows(
        self, X: ArrayLike, y: ArrayLike | None, lengths: ArrayLike | None
    ) -> tuple[Floats, Integers]:
        require_whole("n_components", self.n_components, 1)
        require_whole("n_iter", self.n_iter, 1)
        if self.n_init is not None:
            require_whole("n_init", self.n_init, 1)
        columns = self._columns(X, fitting=True)
        n_rows = columns.shape[1]
        return columns, sequence_edges(n_rows, _lengths_from(y, lengths, n_rows))

    def _record(self, screened: Screened[Model]) -> None:
        fit = screened.fit
        self.converged_ = fit.stop is Stop.CONVERGED
        self.stop_reason_ = str(fit.stop)
        self.n_iter_ = len(fit.trace)
        self.monitor_ = Monitor(self.converged_, self.n_iter_, fit.trace)
        self.repeated_features_ = screened.repeats.repeated
        self.outliers_ = np.argwhere(screened.outliers.T)
        for message in self._doubts(fit):
            warnings.warn(message, FitWarning, stacklevel=3)

    def _doubts(self, fit: Fit[Model]) -> Iterator[str]:
        if len(self.repeated_features_):
            names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
            yield (
                "These columns only repeat others, so they are ignored: "
                f"{', '.join(map(str, names[self.repeated_features_]))}."
            )
        if len(self.outliers_):
            rows = ", ".join(map(str, np.unique(self.outliers_[:, 0])))
            yield (
                "Outliers would have decided the states, so they were fitted as missing values. "
                f"Check these rows, counted from 0: {rows}."
            )
        yield from fit.remedies
        if fit.stop is Stop.COLLAPSE:
            yield fit.stop.explanation

    def decode(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Integers]:
        """The best path's log weight, and the path."""
        path, weight = self._model().best_path(*self._rows(X, lengths))
        return weight, path

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The best (Viterbi) path. Each row's state depends on later rows too."""
        return self.decode(X, lengths)[1]

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """State probabilities given all rows, later ones included."""
        return self._model().smooth(*self._rows(X, lengths)).smoothed.T

    def filter_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """State probabilities given each row and the rows before it."""
        return self._model().filter(*self._rows(X, lengths)).filtered.T

    def predict_online(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The leading state given each row and the rows before it."""
        return np.asarray(self.filter_proba(X, lengths).argmax(axis=1))
