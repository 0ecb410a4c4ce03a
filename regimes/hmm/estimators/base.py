"""What the estimators share: checking input, and reading states from a fitted model."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.hmm.contract import Fit, Model, Stop
from regimes.hmm.observations import sequence_edges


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


class StateEstimator(BaseEstimator):
    def _model(self) -> Model:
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

    def _record(self, fit: Fit[Model]) -> None:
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
        return self._model().smooth(*self._rows(X, lengths)).smoothed.T

    def filter_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """State probabilities given each row and the rows before it."""
        return self._model().filter(*self._rows(X, lengths)).filtered.T

    def predict_online(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The leading state given each row and the rows before it."""
        return np.asarray(self.filter_proba(X, lengths).argmax(axis=1))
