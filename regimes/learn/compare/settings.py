"""The settings of the models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from regimes.errors import InputError
from regimes.options import require_between, require_one_of

KERNELS = {"linear": "linear", "poly": "polynomial", "rbf": "RBF", "sigmoid": "sigmoid"}
#: The lowest and highest value of each number.
RANGES = {
    "smoothing": (1e-6, 1e3),
    "variance_smoothing": (0.0, 10.0),
    "threshold": (-10.0, 10.0),
    "shrinkage": (0.0, 1.0),
    "C": (1e-6, 1e6),
    "gamma": (1e-9, 1e3),
    "degree": (1, 10),
    "coef0": (-100.0, 100.0),
    "nu": (1e-3, 1.0),
    "tolerance": (1e-8, 1.0),
    "kernel_rows": (100, 100_000),
}
_CHOICES = {"kernel": tuple(KERNELS), "penalty": ("l2", "l1")}


@dataclass(frozen=True)
class ModelSettings:
    """Each model reads those that apply to it. None lets the rows decide."""

    smoothing: float = 1.0  # added to each count: 1 is Laplace's rule, less is Lidstone's
    variance_smoothing: float = 1e-9  # added to each variance of a scaled column
    threshold: float = 0.0  # standard deviations above a column's mean
    priors: str | Mapping[Any, float] = "observed"  # or "equal", or a weight for each class
    shrinkage: float = 0.02
    C: float = 1.0
    kernel: str = "rbf"  # of NuSVC, SVR and NuSVR
    gamma: float | None = None
    degree: int = 3
    coef0: float = 0.0
    nu: float | None = None
    tolerance: float = 1e-3
    penalty: str = "l2"
    kernel_rows: int = 2000  # the most that a kernel SVM trains on

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if value is None and name in ("gamma", "nu"):
                continue
            require_between(name, value, low, high)
        for name, choices in _CHOICES.items():
            require_one_of(name, getattr(self, name), choices)

    def class_weights(self, classes: tuple[str, ...]) -> list[float] | None:
        """In proportion to the priors, or None for the classes' shares of the training rows."""
        if self.priors in ("observed", "equal"):
            return None if self.priors == "observed" else [1.0] * len(classes)
        given = self.priors if isinstance(self.priors, Mapping) else {}
        by_name = {str(name): weight for name, weight in given.items()}
        weights = [by_name.get(name, 0.0) for name in classes]
        if not all(isinstance(weight, Real) and 0 < weight < math.inf for weight in weights):
            raise InputError(
                'priors must be "observed", "equal", or a weight above zero for every class.'
            )
        return weights
