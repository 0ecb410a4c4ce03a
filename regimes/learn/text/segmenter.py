"""Word segmentation by a hidden Markov model over the tags B, M, E and S.

A word of several units is Begin, any number of Middles, and End. A word of one is Single. A unit
is a character, or a whole run of digits and Latin letters, which therefore cannot be split.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import add

import numpy as np
import pandas as pd

from regimes.arrays import Integers
from regimes.errors import InputError
from regimes.hmm.categorical import Allowed, CategoricalMarkov, count_model
from regimes.hmm.observations import sequence_edges
from regimes.learn.text.corpus import spaced_lines

TAGS = "BMES"
_B, _M, _E, _S = range(4)
_ENDS_WORD = np.array([False, False, True, True])
_AFTER_TAG = np.array(["", "", " ", " "], dtype=object)

_DIGITS = "0-9０-９"
_LATIN = "A-Za-zＡ-Ｚａ-ｚÀ-ÖØ-öø-ɏḀ-ỿ"
# Accents, variation selectors, skin tones and joiners stay with what they modify.
_MARKS = "\u0300-\u036f\u200d\u3099\u309a\ufe00-\ufe0f\U0001f3fb-\U0001f3ff"
_RUN = (
    f"[{_DIGITS}{_LATIN}](?:[{_DIGITS}{_LATIN}{_MARKS}]"
    f"|(?<=[{_DIGITS}])(?:[.．](?=[{_DIGITS}])|,(?=[0-9]{{3}}(?![0-9]))))*"
)
_find_units = re.compile(rf"{_RUN}|\s+|.[{_MARKS}]*").findall
_find_sentences = re.compile("[^。！？!?\n]+").findall
_starts_run = re.compile(f"[{_DIGITS}{_LATIN}]").match
_has_letter = re.compile(f"[{_LATIN}]").search

_SPACE, _NUMBER, _LETTERS, _UNSEEN, _UNSEEN_SIGN, _FIRST_CHARACTER = range(6)


class _Symbols(dict[str, int]):
    """Each unit's symbol. Full-width and ordinary forms share one, as do all numbers."""

    def __missing__(self, unit: str) -> int:
        if unit.isspace():
            return _SPACE
        if _starts_run(unit):
            return _LETTERS if _has_letter(unit) else _NUMBER
        return self.get(_plain(unit), _UNSEEN if unit[0].isalnum() else _UNSEEN_SIGN)


@dataclass(frozen=True, eq=False)
class Segmenter:
    """Make one with `train`."""

    model: CategoricalMarkov
    _symbols: _Symbols
    n_words: int  # in the training text
    _text: str = field(repr=False)  # without its spaces

    @classmethod
    def train(cls, lines: str | Iterable[str], smoothing: float = 0.1) -> "Segmenter":
        """Count tags in lines whose words are separated by spaces."""
        if not 0 < smoothing < np.inf:
            raise InputError(f"smoothing must be above zero, not {smoothing!r}.")
        sentences = spaced_lines(lines, "The training text")
        words, distinct = pd.factorize(np.array(list(chain(*sentences)), dtype=object))
        # Each different word is spelled out once, however often it occurs.
        spellings = [_find_units(word) for word in distinct]
        symbols = _number_units(chain(*spellings))
        sizes = np.array([len(units) for units in spellings])
        spelled = np.array([symbols[unit] for unit in chain(*spellings)])

        lengths = sizes[words]
        ends = lengths.cumsum()
        sequence = spelled[np.repeat(sizes.cumsum()[words] - ends, lengths) + np.arange(ends[-1])]
        path = np.full(ends[-1], _M)
        path[ends - lengths], path[ends - 1] = _B, np.where(lengths > 1, _E, _S)
        last_words = np.cumsum([len(sentence) for sentence in sentences]) - 1
        edges = sequence_edges(ends[-1], np.diff(ends[last_words], prepend=0))

        emissions = np.ones((len(TAGS), max(_UNSEEN_SIGN, *symbols.values()) + 1), bool)
        # Smoothing alone would glue a kind of run that training never showed to its neighbours.
        unshown = [kind for kind in (_NUMBER, _LETTERS) if kind not in spelled]
        emissions[:_S, [_SPACE, _UNSEEN_SIGN, *unshown]] = False
        opens = np.array([True, False, False, True])
        allowed = Allowed(opens, _ENDS_WORD[:, None] == opens, emissions)
        model = count_model(sequence, path, edges, allowed, smoothing)
        return cls(model, symbols, len(words), "\n".join(map("".join, sentences)))

    def has_seen(self, words: list[str]) -> bool:
        """Whether most of a line is made of sentences of the training text."""
        sentences = _find_sentences("".join(words))
        seen = sum(len(sentence) for sentence in sentences if sentence in self._sentences)
        return 2 * seen > sum(map(len, sentences))

    def cut(self, text: str) -> list[str]:
        """The words. Joined, they give back the text without its white space."""
        units, path = self._decode(text)
        return "".join(map(add, units, _AFTER_TAG[path].tolist())).split()

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Each unit with its tag."""
        pairs = zip(*self._decode(text), strict=True)
        return [(unit, TAGS[state]) for unit, state in pairs if not unit.isspace()]

    @property
    def transitions(self) -> pd.DataFrame:
        """The probability of each tag (across) after each tag (down)."""
        return pd.DataFrame(self.model.transitions, list(TAGS), list(TAGS))

    @cached_property
    def _sentences(self) -> frozenset[str]:
        """By these a text is known, however its paragraphs are broken into lines."""
        return frozenset(_find_sentences(self._text))

    def _decode(self, text: str) -> tuple[list[str], Integers]:
        if not isinstance(text, str):
            raise InputError(f"Give text to segment, not {type(text).__name__}.")
        # White space can only be Single, so a last one makes the last word end properly.
        units = _find_units(text + " ")
        symbols = np.fromiter(map(self._symbols.__getitem__, units), np.int64, len(units))
        return units, self.model.best_path(symbols)[0]


def _plain(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit[0])


def _number_units(units: Iterable[str]) -> _Symbols:
    numbers: dict[str, int] = {}
    symbols = _Symbols()
    for unit in dict.fromkeys(units):
        if not _starts_run(unit):
            symbols[unit] = numbers.setdefault(_plain(unit), _FIRST_CHARACTER + len(numbers))
    symbols.update(numbers)
    symbols[" "] = _SPACE
    return symbols
