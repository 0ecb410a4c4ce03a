"""A segmenter scored against text that people have segmented."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from regimes.learn.text.corpus import spaced_lines


@dataclass(frozen=True)
class WordScores:
    """A word is right if it starts and ends where a gold word does."""

    precision: float
    recall: float
    f1: float
    gold_words: int


def score_words(cut: Callable[[str], Iterable[str]], gold: str | Iterable[str]) -> WordScores:
    """`cut` gets each gold line without its spaces."""
    right = found = wanted = 0
    for words in spaced_lines(gold, "The gold text"):
        ours, theirs = _spans(cut("".join(words))), _spans(words)
        right, found, wanted = right + len(ours & theirs), found + len(ours), wanted + len(theirs)
    return WordScores(right / found, right / wanted, 2 * right / (found + wanted), wanted)


def _spans(words: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))
