"""A price history, whatever its source."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from regimes.errors import Notice


@dataclass(frozen=True)
class Origin:
    """What was read, and what else could have been, so that the user can change it."""

    name: str
    price_column: str | int
    volume_column: str | int | None
    date_column: str | int | None = None
    symbol: str | None = None
    symbols: tuple[str, ...] = ()
    number_columns: tuple[str, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    date_order: str | None = None
    left_out: tuple[tuple[str, int], ...] = ()  # (reason, rows)


@dataclass(frozen=True, eq=False)
class Prices:
    """One row per distinct date with a positive price, oldest first.

    `frame` has a naive index named "date", in the exchange's own time, and float columns "price"
    and "volume". Volume is NaN where it is missing or zero.
    """

    frame: pd.DataFrame
    origin: Origin
    reading_notices: tuple[Notice, ...] = ()

    @cached_property
    def digest(self) -> str:
        """SHA-256 of every date, price and volume."""
        digest = hashlib.sha256(self.frame.index.to_numpy("datetime64[us]").tobytes())
        digest.update(self.frame[["price", "volume"]].to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """Everything that looks wrong in the data."""
        return self.reading_notices
