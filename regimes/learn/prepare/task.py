"""What a comparison needs to know of its rows, be they a table's or texts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Flags, Integers
from regimes.errors import InputError, Notice
from regimes.learn.prepare.folds import Validation
from regimes.learn.prepare.marks import Marks
from regimes.learn.prepare.target import Target


class Encoder(Protocol):
    """Has learned from training rows only. `view` names the form that a model takes."""

    def encode(self, data: Any, view: str) -> Any: ...


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """The usable rows of the training table, then those of any test file."""

    data: Any  # (rows, columns), dense or sparse
    y: NDArray[Any]  # positions in `classes`, or floats if there are none
    target: str
    classes: tuple[str, ...]
    rows: Integers  # where each training row is in its table
    validation: Validation
    notices: tuple[Notice, ...]
    unseen: Flags | None  # for each row of a test file, whether training has no twin of it
    today: Integers | None  # for a forecast, each row's present class

    @property
    def training(self) -> tuple[Any, NDArray[Any]]:
        """The data and targets of the training table."""
        n = len(self.rows)
        return self.data[:n], self.y[:n]

    @abstractmethod
    def encoder(self, data: Any) -> Encoder:
        """Learn how to encode from these rows."""

    @abstractmethod
    def read(self, frame: pd.DataFrame) -> Any:
        """Another table's rows, in the form of `data`."""

    @abstractmethod
    def marks(self, frame: pd.DataFrame, data: Any) -> Marks:
        """What training never met in another table, of which `data` is the reading."""

    @property
    @abstractmethod
    def header(self) -> list[str]:
        """The training table's names for the columns that another may share with it."""

    @property
    def decimal(self) -> str | None:
        """The training file's decimal mark, which settles what another file leaves open."""
        return None


def usable(target: Target) -> tuple[Integers, NDArray[Any]]:
    """The rows that have a target, and their values of `y`."""
    rows = np.flatnonzero(np.isfinite(target.values))
    if not len(rows):
        raise InputError(f"No row has both data and a value of {target.name}. Check the columns.")
    return rows, target.values[rows].astype(np.int64 if target.classes else np.float64)
