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
_DIVIDERS = "/／|"


def spaced_lines(lines: str | Iterable[str], whose: str) -> list[list[str]]:
    """The words of each line that has any. Dividers and parts of speech (新年/t) are dropped."""
    given = lines.splitlines() if isinstance(lines, str) else list(lines)
    if not all(isinstance(line, str) for line in given):
        raise InputError(f"{whose} must be lines of text, with a space between words.")
    sentences = [words for line in given if (words := line.replace("\ufeff", "").split())]
    if not sentences:
        raise InputError(f"{whose} is empty. Give lines with a space between words.")
    sentences = _without_dividers(sentences)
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


def _without_dividers(sentences: list[list[str]]) -> list[list[str]]:
    """A sign between nearly all words, as in “市场 / 上涨” or “市场/ 上涨”, is no word."""
    inner = [word for words in sentences[:_LINES_TO_JUDGE] for word in words[:-1]]
    for sign in _DIVIDERS:
        if inner.count(sign) > 0.4 * len(inner):
            return [words[::2] if set(words[1::2]) == {sign} else words for words in sentences]
        if sum(word.endswith(sign) for word in inner) > 0.9 * len(inner):
            return [[word.removesuffix(sign) or word for word in words] for words in sentences]
    return sentences


def _untagged(word: str) -> str:
    match = _TAGGED.fullmatch(word)
    return match[1] if match else word
