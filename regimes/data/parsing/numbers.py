"""Numbers as people write them: currency signs, thousands marks, decimal commas and K/M/B."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimes.data.parsing.grid import Column, flags
from regimes.errors import ChoiceNeeded, InputError

CURRENCY_CODES = (
    "usd eur gbp gbx jpy cny rmb hkd twd krw inr chf cad aud nzd sgd sek nok dkk pln czk huf rub "
    "try brl mxn ars clp zar idr thb myr vnd ils"
)
_CURRENCY = (
    "(?:[a-z]{0,2}[$]|[€£¥₹₩₽₺₪₫฿¢元円원]|zł|kč|kr[.]?|rs[.]?|rp|руб[.]?|"
    + CURRENCY_CODES.replace(" ", "|")
    + ")"
)
_POWERS = {
    "k": 3, "tsd": 3, "тыс": 3, "千": 3, "万": 4, "萬": 4, "만": 4, "lakh": 5,
    "m": 6, "mn": 6, "mio": 6, "mln": 6, "млн": 6, "百万": 6, "cr": 7, "亿": 8, "億": 8, "억": 8,
    "b": 9, "bn": 9, "md": 9, "mrd": 9, "mld": 9, "млрд": 9, "t": 12, "万亿": 12, "兆": 12,
}  # fmt: skip
_SUFFIXES = pa.array(list(_POWERS))
_EXPONENTS = pa.array([f"e{power}" for power in _POWERS.values()])
# Python's re and Arrow's RE2 both run these patterns, so they keep to what the two share.
_NUMBER = (
    f"^(?:=\"|')?(?P<lead>[(+−–-]? ?(?:{_CURRENCY} ?)?[(+−–-]?) ?"
    "(?P<figures>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?[.]?)(?P<exponent>e[+-]?[0-9]+)? ?"
    f'(?:(?P<suffix>{"|".join(_POWERS)})[.]?)? ?(?:%|{_CURRENCY}|[株股手주])?(?P<tail>[)-]?)"?$'
)
_FIGURES = {
    decimal: f"^(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ ][0-9]{{2,3}})*[{group}'’ ][0-9]{{3}})"
    f"(?:[{decimal}][0-9]*)?$"
    for decimal, group in (".,", ",.")
}
_PLAIN = r"^-?[0-9]+(?:[.][0-9]+)?(?:[eE][+-]?[0-9]+)?$"
_match_plain = re.compile(_PLAIN).match
_match_number = re.compile(_NUMBER).match
_match_figures = {decimal: re.compile(pattern).match for decimal, pattern in _FIGURES.items()}
_DOUBTFUL = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}(?:[^0-9.,][^0-9]*)?$"
_match_doubtful = re.compile(_DOUBTFUL).match


def possible_decimals(text: str) -> str:
    """The decimal marks under which the text is a number: ".", ",", both or neither."""
    if _match_plain(text):
        return ".," if "." not in text or _match_doubtful(text) else "."
    match = _match_number(unicodedata.normalize("NFKC", text[:80]).lower())
    if not match:
        return ""
    return "".join(decimal for decimal, fits in _match_figures.items() if fits(match["figures"]))


def holds_numbers(column: Column) -> bool:
    """Whether most of the column's values are numbers."""
    if not column.is_text:
        return column.is_number and column.cells.null_count < len(column.cells)
    sample = column.sample[::3]
    return 2 * sum(bool(possible_decimals(text)) for text in sample) > len(sample)


class NumberReader:
    """Reads a file's columns of numbers, letting each settle what another leaves open.

    `usual` is the decimal mark to take where the whole file leaves it open.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        separator: str | None,
        decimal: str | None,
        usual: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise InputError(f'The decimal mark cannot be {decimal!r}. Use "." or ",".')
        self._columns = [column for column in columns if column.is_text]
        self._separator = separator
        self._given = decimal
        self._usual = usual
        self._whole: set[Column] = set()  # read already, and known to hold no mark
        self._file_decimal: str | None = None
        self._inferred: str | None = None

    @property
    def decimal(self) -> str | None:
        """The mark that settles a cell such as 3.750, if anything has shown it."""
        if self._file_decimal is None:
            marked = (column for column in self._columns if column not in self._whole)
            shown = Counter(filter(None, map(_shown_decimal, marked)))
            self._file_decimal = shown.most_common(1)[0][0] if shown else ""
        return self._given or self._file_decimal or self._usual or self._inferred

    def read(self, column: Column) -> NDArray[np.float64]:
        """The column's values, NaN where a cell is not a number."""
        if not column.is_text:
            return _floats(column.cells)
        if self._given != "," and all(map(_match_plain, column.sample)):
            # Nearly every file is plain, and casting is the cheapest proof that this one is.
            with suppress(pa.ArrowInvalid):
                if self._given or _vote(column.sample):
                    return _floats(column.cells)
                whole = column.cells.cast(pa.int64())
                self._whole.add(column)
                return _floats(whole)
        text = _text(column)
        values = _parse(text, self._given or _shown_decimal(column) or self._settle(text))
        if column.stored is None:
            return values
        return np.where(np.isnan(column.stored), values, column.stored)

    def _settle(self, text: pa.Array) -> str:
        doubtful = text.filter(pc.match_substring_regex(text, _DOUBTFUL))
        if not len(doubtful):
            return "."
        self._inferred = self.decimal or self._infer(text, doubtful)
        return self._inferred

    def _infer(self, text: pa.Array, doubtful: pa.Array) -> str:
        """The decimal mark of a file in which every mark has three digits after it."""
        example: str = doubtful[0].as_py()
        mark, other = ".," if "." in example else ",."
        if mark == "." and self._separator in (",", None):
            return mark
        if example.startswith(("$", "£")) and self._separator == ",":  # an amount, in English
            return other
        # Whoever writes 998 beside 1,002 is grouping thousands, not keeping three decimals.
        hundreds = pc.match_substring_regex(text, "^[1-9][0-9]{2}$").true_count
        if hundreds and len(doubtful) >= 20:
            return other
        # Whoever writes 25000 is not grouping thousands.
        ungrouped = re.compile("[1-9][0-9]{4,}").fullmatch
        if self._separator != "," and any(any(map(ungrouped, c.sample)) for c in self._columns):
            return mark
        raise ChoiceNeeded(
            f"Nothing in the file shows whether {example} has decimals or thousands. "
            "Which is the decimal mark?",
            "decimal",
            (".", ","),
        )


def _text(column: Column) -> pa.Array:
    if column.stored is None:
        return column.written()
    return pc.if_else(np.isnan(column.stored), column.written(), None)


def _shown_decimal(column: Column) -> str | None:
    """The decimal mark that the column's own cells prove, if they do."""
    if column.stored is None and (decimal := _vote(column.sample)):
        return decimal
    text = _text(column)
    marked = text.filter(pc.or_(pc.match_substring(text, "."), pc.match_substring(text, ",")))
    telling = marked.filter(pc.invert(pc.match_substring_regex(marked, _DOUBTFUL)))
    return _vote(telling[:200].to_pylist())


def _vote(cells: list[str]) -> str | None:
    votes = Counter(map(possible_decimals, cells))
    return max(".,", key=lambda mark: votes[mark]) if votes["."] or votes[","] else None


def _parse(text: pa.Array, decimal: str) -> NDArray[np.float64]:
    pointed = text
    if decimal == ",":
        # A point here groups thousands, so the cell must not pass as plain.
        pointed = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    if all(_match_plain(cell) for cell in pointed[:20].to_pylist() if cell):
        with suppress(pa.ArrowInvalid):  # Some cell further down may be dressed up.
            return _floats(pointed)
    plain = flags(pc.match_substring_regex(pointed, _PLAIN))
    values = np.empty(len(text))
    values[plain] = _floats(pointed.filter(plain))
    values[~plain] = _parse_dressed(text.filter(~plain), decimal)
    return values


def _parse_dressed(text: pa.Array, decimal: str) -> NDArray[np.float64]:
    parts = pc.extract_regex(pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), _NUMBER)
    lead, figures, exponent, suffix, tail = parts.flatten()
    figures = pc.if_else(pc.match_substring_regex(figures, _FIGURES[decimal]), figures, None)
    figures = pc.replace_substring_regex(figures, f"[^0-9{decimal}]", "")
    # A suffix becomes an exponent, because multiplying by it would round a second time.
    exponent = pc.coalesce(_EXPONENTS.take(pc.index_in(suffix, _SUFFIXES)), exponent)
    spelled = pc.binary_join_element_wise(pc.replace_substring(figures, ",", "."), exponent, "")
    values = _floats(pc.if_else(pc.match_substring_regex(figures, "[0-9]"), spelled, None))
    negative = pc.or_(pc.match_substring_regex(lead, "[(−–-]"), pc.equal(tail, "-"))
    return np.where(flags(negative), -values, values)


def _floats(cells: pa.Array) -> NDArray[np.float64]:
    return np.asarray(cells.cast(pa.float64(), safe=False), dtype=np.float64)
