"""What the user has said about a history's jumps, and how it is written."""

import datetime as dt
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from regimes.errors import InputError

ADJUST, KEEP, ERROR = "adjust", "keep", "error"
FOR_ALL = (ADJUST, KEEP)
_LARGEST_RATIO = 1e9
_HOW = (
    "Write adjust or keep for every jump, or DATE=ANSWER for one, with commas between. An answer "
    "is adjust, keep, error, or new shares to old, as in 2015-07-15=7:1."
)

Answer = str | float  # one of the words, or a split's new shares for each old one
Splits = str | Mapping[Any, Answer] | None


@dataclass(frozen=True)
class Answers:
    """`others` answers each open jump that `by_date`, whose dates are ISO 8601, does not."""

    by_date: tuple[tuple[str, Answer], ...] = ()
    others: str | None = None

    @classmethod
    def parse(cls, splits: Splits) -> "Answers":
        """From the `splits` option: text such as "keep,2015-07-15=7:1", or answers by date."""
        if splits is None:
            return cls()
        if isinstance(splits, Mapping):
            words, pairs = [], list(splits.items())
        else:
            entries = [entry.strip() for entry in str(splits).split(",")]
            words = [entry.lower() for entry in entries if "=" not in entry]
            pairs = [(e.partition("=")[0], e.partition("=")[2]) for e in entries if "=" in e]
        if len(words) > 1 or not set(words) <= set(FOR_ALL):
            raise InputError(f"splits cannot be {splits!r}. {_HOW}")
        by_date = {_moment(date): _answer(answer) for date, answer in pairs}
        if len(by_date) < len(pairs):
            raise InputError("splits answers one date twice. Keep one answer for each.")
        return cls(tuple(sorted(by_date.items())), words[0] if words else None)

    @property
    def text(self) -> str | None:
        """As `parse` reads it; None if nothing is answered."""
        dated = [f"{date}={_written(answer)}" for date, answer in self.by_date]
        return ",".join(filter(None, [self.others, *dated])) or None


def _moment(date: object) -> str:
    try:
        moment = dt.datetime.fromisoformat(str(date).strip()).replace(tzinfo=None)
    except ValueError:
        raise InputError(f"{date!r} in splits is not a date. Write it as YYYY-MM-DD.") from None
    return moment.isoformat().removesuffix("T00:00:00")


def _answer(given: object) -> Answer:
    text = str(given).strip().lower()
    if text in (ADJUST, KEEP, ERROR):
        return text
    new, _, old = text.replace("-for-", ":").replace("/", ":").partition(":")
    try:
        ratio = float(new) / float(old or 1)
    except (ValueError, ZeroDivisionError):
        ratio = math.nan
    if not 1 / _LARGEST_RATIO <= ratio <= _LARGEST_RATIO:
        raise InputError(f"{given!r} is no answer about a jump. {_HOW}")
    return ratio


def _written(answer: Answer) -> str:
    if isinstance(answer, str):
        return answer
    return f"{answer:.12g}:1" if answer >= 1 else f"1:{1 / answer:.12g}"
