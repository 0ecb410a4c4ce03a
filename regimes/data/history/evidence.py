"""What a source knows beside its prices, which helps to tell a real move from damage."""

from dataclasses import dataclass, replace

import numpy as np

from regimes.arrays import Flags, Floats, Integers

_SERIES = ("open", "high", "low", "close", "adjusted_close", "returns", "splits")


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each array has a value per row, NaN where it is missing, or is None if there is none."""

    open: Floats | None = None
    high: Floats | None = None
    low: Floats | None = None
    close: Floats | None = None  # the close of those three, where the price is an adjusted one
    adjusted_close: Floats | None = None  # where the price is a raw one
    returns: Floats | None = None  # as the source states them: simple or log, fraction or percent
    splits: Floats | None = None  # new shares for each old one, on a split's first row
    adjusted: bool = False  # the source says that its prices allow for splits
    compounded: bool = False  # the prices are made from stated returns, so none is a stray tick
    unfinished: bool | None = None  # whether the last bar is still trading, if the source says

    def take(self, rows: Integers | Flags | slice) -> "Evidence":
        """About those rows only. `unfinished` is the caller's to clear if the last one goes."""
        taken = {
            name: np.asarray(values, np.float64)[rows]
            for name in _SERIES
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **taken)  # type: ignore[arg-type]
