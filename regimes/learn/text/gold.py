"""A segmenter scored against text that people have segmented."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from regimes.errors import Notice
from regimes.learn.text.corpus import spaced_lines
from regimes.learn.text.segmenter import Segmenter
from regimes.learn.wording import counted


@dataclass(frozen=True)
class WordScores:
    """A word is right if it starts and ends where a gold word does."""

    precision: float
    recall: float
    f1: float
    gold_words: int


def score_words(cut: Callable[[str], Iterable[str]], gold: str | Iterable[str]) -> WordScores:
    """`cut` gets each gold line without its spaces."""
    return _scores(cut, spaced_lines(gold, "The gold text"))


def score_segmenter(segmenter: Segmenter, gold: str) -> tuple[WordScores, tuple[Notice, ...]]:
    """With a notice if the segmenter was trained on some of the gold lines."""
    lines = spaced_lines(gold, "The gold text")
    new = [words for words in lines if not segmenter.has_seen(words)]
    scores = _scores(segmenter.cut, lines)
    if len(new) == len(lines):
        return scores, ()
    message = (
        f"{len(lines) - len(new):,} of {counted(len(lines), 'gold line')} also appear in the "
        "training text, which flatters the scores. "
    )
    if new:
        message += f"On the others alone, word F1 is {_scores(segmenter.cut, new).f1:.3f}."
    else:
        message += "Score against text that it was not trained on."
    return scores, (Notice("twins", message),)


def _scores(cut: Callable[[str], Iterable[str]], lines: list[list[str]]) -> WordScores:
    right = found = wanted = 0
    for words in lines:
        ours, theirs = _spans(cut("".join(words))), _spans(words)
        right, found, wanted = right + len(ours & theirs), found + len(ours), wanted + len(theirs)
    return WordScores(right / found, right / wanted, 2 * right / (found + wanted), wanted)


def _spans(words: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))
