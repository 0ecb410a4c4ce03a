"""Holdings as people type them: "SPY=0.6,IEF=0.4", "SPY 60%" on each line, or "60% SPY"."""

import re
import unicodedata

from regimes.data.parsing.numbers import possible_decimals

_NAMED = re.compile(r"=(?![XF]\b)")  # GC=F and EURUSD=X are symbols
_BEFORE_NAMED = re.compile(
    r"[,;]\s*(?=[^\d\s,;=][^,;=]*=|[^\s,;=]+\s*=)|(?<=[\d%)]) (?=[^\s,;=]+\s*=)"
)
_BETWEEN_HOLDINGS = re.compile(
    r"(?<=[\d%])\s*[,;/]\s*(?=[A-Za-z^])|(?<=[\d%A-Za-z])[,;]\s+"
    r"|(?<=[\d%]) (?=[A-Za-z^][^\s:,;]*[ :]+[-+$€£(.\d])"
)
_SYMBOL_FIRST = re.compile(r"([^\s,;:]+)\s*[:\s]\s*([^=:\t]+)")
_SIZE_FIRST = re.compile(r"([-+$€£(]*[\d.,]+\s?[%)]?)\s+([A-Za-z^][^\s,;:]*)")
_LONGEST_ENTRY = 200


def typed_pairs(text: str) -> list[tuple[str, str]] | None:
    """Each symbol with its size as written; None if the text is no such list."""
    pairs = []
    for line in unicodedata.normalize("NFKC", text).splitlines():
        tidy = re.sub(r" +", " ", line).strip(" \t,;")
        between = _BEFORE_NAMED if _NAMED.search(tidy) else _BETWEEN_HOLDINGS
        for entry in filter(None, between.split(tidy)):
            if (pair := _pair(entry.strip())) is None:
                return None
            pairs.append(pair)
    return pairs


def _pair(entry: str) -> tuple[str, str] | None:
    if len(entry) > _LONGEST_ENTRY:
        return None
    symbol, _, size = (part.strip() for part in entry.rpartition("="))
    if _NAMED.search(entry) and symbol and not _NAMED.search(symbol):
        return symbol, size
    if (found := _SYMBOL_FIRST.fullmatch(entry)) and possible_decimals(found[2]):
        return found[1], found[2]
    found = _SIZE_FIRST.fullmatch(entry)
    return (found[2], found[1]) if found else None
