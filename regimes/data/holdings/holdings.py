"""Lines of symbols and sizes, made into holdings. Nothing is dropped or rescaled unsaid."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from regimes.data.parsing.vocabulary import fold
from regimes.errors import InputError, Notice

CASH = "Cash"
MOST_HOLDINGS = 1000
_ROUNDING = 0.005
_LARGEST_PERCENTAGE = 300
_CASH_NAMES = re.compile(
    r"(?:[a-z]{3} )?cash(?: (?:[a-z]{3}|and .*|cash .*|balance|equivalents?|sweep|money .*))?"
    r"|core cash|bargeld|barbestand|liquiditat|liquidites"
    r"|efectivo|现金|現金"
)
_UNSETTLED = re.compile(r"pending activity")


class Unit(StrEnum):
    """What a size counts."""

    WEIGHT = "weight"
    AMOUNT = "amount"
    QUANTITY = "quantity"


@dataclass(frozen=True)
class Line:
    """A negative size is short, or borrowed cash. `currency` is an amount's, if it is stated."""

    symbol: str
    size: float
    currency: str | None = None


@dataclass(frozen=True)
class Holdings:
    """Weights are fractions that add up to 1. `currencies` are those stated for the prices."""

    lines: tuple[Line, ...]
    unit: Unit
    notices: tuple[Notice, ...] = ()
    currencies: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def symbols(self) -> list[str]:
        """Those that need prices."""
        return list(dict.fromkeys(line.symbol for line in self.lines if line.symbol != CASH))


def is_cash(name: str) -> bool:
    """Whether a line counts as cash. One that does not say so itself needs a notice."""
    return says_cash(name) or bool(_UNSETTLED.fullmatch(fold(name)))


def says_cash(name: str) -> bool:
    """Whether a symbol is a way of writing cash. CASH.TO and the like are funds."""
    return "." not in name and bool(_CASH_NAMES.fullmatch(fold(name)))


def listed(names: Sequence[str], most: int = 5) -> str:
    """Such as "A, B and 3 more"."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def holdings_of(lines: Sequence[Line], unit: Unit | None, percent: bool = False) -> Holdings:
    """With no `unit`, the sizes tell. `percent` says that weights are known to be percentages."""
    if unsized := [line.symbol for line in lines if not math.isfinite(line.size)]:
        raise InputError(
            f"There is no size for {listed(unsized)}. Give a number for each holding, such as "
            "0.6, 60% or $60,000."
        )
    as_cash = [x.symbol for x in lines if is_cash(x.symbol) and not says_cash(x.symbol)]
    lines = [replace(line, symbol=CASH) if is_cash(line.symbol) else line for line in lines]
    counts = Counter(line.symbol for line in lines if line.symbol != CASH)
    if not lines:
        raise InputError("There is no holding. Give some, as in SPY=0.6,IEF=0.4.")
    if len(counts) > MOST_HOLDINGS:
        raise InputError(f"There are {len(counts):,} holdings. Keep at most {MOST_HOLDINGS:,}.")
    notices = [f"Counted as cash: {listed(as_cash)}."] if as_cash else []
    if repeated := [symbol for symbol, count in counts.items() if count > 1]:
        notices.append(f"The lines of {listed(repeated)} are added together.")
    if unit is None and max(abs(line.size) for line in lines) > _LARGEST_PERCENTAGE:
        unit = Unit.AMOUNT
        notices.append("The sizes are taken as amounts of money, not as numbers of shares.")
    if unit in (None, Unit.WEIGHT):
        lines, rescaled = _as_fractions(lines, percent, stated=unit is not None)
        notices += rescaled
    return Holdings(
        tuple(lines), unit or Unit.WEIGHT, tuple(Notice("holdings", n) for n in notices)
    )


def _as_fractions(lines: list[Line], percent: bool, stated: bool) -> tuple[list[Line], list[str]]:
    total = math.fsum(line.size for line in lines)
    percent = percent or total > 10 or max(abs(line.size) for line in lines) > 10
    share = total / 100 if percent else total
    if abs(share - 1) > _ROUNDING + 1e-9:
        rest = f"{100 * (1 - share):.6g}%" if percent else f"{1 - share:.6g}"
        amounts = "" if stated else " If they are amounts, write them as in $60."
        raise InputError(
            f"The weights add up to {100 * share:.6g}%, not 100%. Correct them, or "
            f"{'hold' if share < 1 else 'borrow'} the rest by adding cash={rest}.{amounts}"
        )
    said = [f"The weights add up to {100 * share:.6g}%, and are rescaled to 100%."]
    scaled = [replace(line, size=line.size / total) for line in lines]
    return scaled, said if abs(share - 1) > 1e-9 else []
