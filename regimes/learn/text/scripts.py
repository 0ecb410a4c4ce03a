"""Writing systems that put no space between words."""

import re

#: Thai, Lao, Burmese, Khmer, kana and Chinese characters, as the inside of a character class.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_LETTER = re.compile(r"[^\W\d_]")


def unspaced_share(text: str) -> float:
    """The share of the letters that belong to such a system."""
    return sum(map(len, UNSPACED_RUN.findall(text))) / max(len(_LETTER.findall(text)), 1)
