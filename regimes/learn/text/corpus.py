"""Text whose words are separated by spaces."""

import re
from collections.abc import Iterable

from regimes.errors import InputError
from regimes.learn.text.scripts import UNSPACED

# A part of speech after a word, and the brackets around a compound: [中央/n 电台/n]nt
_TAGGED = re.compile(r"\[?(.+?)[/_][A-Za-z]{1,5}(?:\][A-Za-z]{1,5})?")
# Longer than any ordinary word, idioms and names included.
_PHRASE = re.compile(f"[{UNSPACED}]{{7,}}|[{UNSPACED}][，。！？；][{UNSPACED}]")
_LINES_TO_JUDGE = 500


def spaced_lines(lines: str | Iterable[str], whose: str) -> list[list[str]]:
    """The words of each line that has any. Parts of speech, as in 新年/t, are dropped."""
    given = lines.splitlines() if isinstance(lines, str) else list(lines)
    if not all(isinstance(line, str) for line in given):
        raise InputError(f"{whose} must be lines of text, with a space between words.")
    sentences = [words for line in given if (words := line.replace("\ufeff", "").split())]
    if not sentences:
        raise InputError(f"{whose} is empty. Give lines with a space between words.")
    sample = sentences[:: len(sentences) // _LINES_TO_JUDGE + 1]
    words = [word for sentence in sample for word in sentence]
    unsplit = sum(len(word) for word in words if _PHRASE.search(word))
    if all(len(sentence) == 1 for sentence in sentences) or 2 * unsplit > sum(map(len, words)):
        raise InputError(
            f"{whose} has no spaces between its words, so it does not show where they end. "
            "Give segmented lines, such as “市场 今天 上涨”."
        )
    if sum(bool(_TAGGED.fullmatch(word)) for word in words) > 0.9 * len(words):
        return [[_untagged(word) for word in sentence] for sentence in sentences]
    return sentences


def _untagged(word: str) -> str:
    match = _TAGGED.fullmatch(word)
    return match[1] if match else word
