"""Checking the keywords of the public functions."""

import datetime as dt
import math
from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

from regimes.errors import InputError

Day = dt.date | str | None


def require_one_of(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among the choices."""
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def require_between(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    """Refuse anything but a number in the range, ends included."""
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        kind = "a whole number" if whole else "a number"
        span = f"of {low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be {kind} {span}, not {value!r}.")


def require_whole(name: str, value: object, least: int) -> None:
    """Refuse anything but a whole number of at least `least`."""
    require_between(name, value, least, math.inf, whole=True)


def sort_options(options: dict[str, Any], *kinds: Any) -> list[Any]:
    """One instance of each dataclass in `kinds`, from the keywords that are its fields."""
    names = [[field.name for field in fields(kind)] for kind in kinds]
    known = [name for group in names for name in group]
    if unknown := sorted(options.keys() - known):
        raise InputError(f"There is no option {unknown[0]}. Use: {', '.join(known)}.")
    return [
        kind(**{name: options[name] for name in group if name in options})
        for kind, group in zip(kinds, names, strict=True)
    ]
