"""Texts as counts of their terms, with no Python step for each token."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from regimes.arrays import Integers
from regimes.errors import InputError
from regimes.learn.prepare.cells import as_arrow
from regimes.learn.text.scripts import UNSPACED_RUN, unspaced_share
from regimes.learn.text.segmenter import Segmenter
from regimes.threads import map_on_cores

TOKENS = {
    "words": "Words",
    "characters": "Characters",
    "ngrams": "Character n-grams",
    "segmenter": "Words from the segmenter",
}
LONGEST_NGRAMS = range(2, 4)
_BITS = 21  # of a code point, so that three fit one integer
_BYTES_AT_ONCE = 2**21
_NOT_A_WORD = r"[^\pL\pN\pM]+"
_LONGEST_WORD = 4


class Counts(NamedTuple):
    """`terms` are words, or for characters their code points packed into an integer."""

    matrix: Any  # sparse, (texts, terms)
    terms: pd.Index


@dataclass(frozen=True)
class Tokeniser:
    """Case and punctuation are ignored. N-grams have 1 to `longest` characters."""

    kind: str
    longest: int = 2
    segmenter: Segmenter | None = None

    def __post_init__(self) -> None:
        if self.kind not in TOKENS:
            raise InputError(f"tokens must be one of {', '.join(TOKENS)}, not {self.kind!r}.")
        if self.longest not in LONGEST_NGRAMS:
            raise InputError(f"The longest n-gram must be 2 or 3, not {self.longest!r}.")

    def count(self, texts: pd.Series, terms: pd.Index | None = None) -> Counts:
        """Over the given terms, or else over all that occur."""
        pieces = map_on_cores(self._count_piece, _pieces(as_arrow(texts).fill_null("")))
        if terms is None:
            terms = pieces[0].terms.append([piece.terms for piece in pieces[1:]]).unique()
            terms = terms.sort_values()
        blocks = []
        for matrix, own in pieces:
            places = terms.get_indexer(own).astype(np.int32)
            known = matrix if (places >= 0).all() else matrix[:, places >= 0]
            parts = (known.data, places[places >= 0][known.indices], known.indptr)
            blocks.append(sparse.csr_array(parts, (known.shape[0], len(terms))))
        return Counts(sparse.vstack(blocks, "csr"), terms)

    def spell(self, terms: pd.Index) -> list[str]:
        """Terms as text. A gap between words is written as an open box."""
        if terms.dtype.kind != "i":
            return list(terms)
        shifts = range(2 * _BITS, -1, -_BITS)
        codes = ([term >> shift & (2**_BITS - 1) for shift in shifts] for term in terms)
        return ["".join(chr(code) for code in term if code).replace(" ", "␣") for term in codes]

    def _count_piece(self, texts: pa.Array) -> Counts:
        if self.kind in ("characters", "ngrams"):
            tokens, owners = _character_grams(texts, self.longest if self.kind == "ngrams" else 1)
        else:
            tokens, owners = _words(texts, self.segmenter if self.kind == "segmenter" else None)
        codes, terms = pd.factorize(tokens, sort=True)
        # By column first: that is a counting sort, after which repeats lie side by side.
        parts = (np.ones(len(codes)), (owners.astype(np.int32), codes.astype(np.int32)))
        matrix = sparse.coo_array(parts, (len(texts), len(terms))).tocsc().tocsr()
        return Counts(matrix, pd.Index(terms))


def suited_tokens(texts: pd.Series) -> str:
    """Character n-grams where the script has no spaces, and otherwise words."""
    sample = texts.dropna().iloc[:: len(texts) // 200 + 1].astype("str").str.slice(0, 500)
    return "ngrams" if unspaced_share(" ".join(sample)) > 0.15 else "words"


def _pieces(texts: pa.Array) -> Iterator[pa.Array]:
    """A few megabytes at a time, so that memory follows the counts and not the tokens."""
    piece = np.cumsum(pc.binary_length(texts).to_numpy()) // _BYTES_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(piece)) + 1), len(texts)]
    return (texts[first:stop] for first, stop in pairwise(edges))


def _words(texts: pa.Array, segmenter: Segmenter | None) -> tuple[Any, Integers]:
    """Each word, and the text that it is from."""

    def spaced(text: str) -> str:
        if not text.isascii() and UNSPACED_RUN.search(text):
            text = " ".join(segmenter.cut(text)) if segmenter else UNSPACED_RUN.sub(_apart, text)
        return unicodedata.normalize("NFKC", text).casefold()

    plain = pa.array(map(spaced, texts.to_pylist()), pa.large_string())
    split = pc.split_pattern_regex(plain, _NOT_A_WORD)
    words, owners = split.flatten(), pc.list_parent_indices(split)
    filled = pc.not_equal(words, "")
    return pd.array(words.filter(filled), "str"), owners.filter(filled).to_numpy()


def _apart(run: re.Match[str]) -> str:
    """A short run is a word that someone has cut already. In a longer one each character counts."""
    return f" {run[0] if len(run[0]) <= _LONGEST_WORD else ' '.join(run[0])} "


def _character_grams(texts: pa.Array, longest: int) -> tuple[Integers, Integers]:
    """Each n-gram, and the text that it is from. Between words, all else reads as one space."""
    points = np.frombuffer(" ".join([*texts.to_pylist(), ""]).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(texts)), pc.utf8_length(texts).to_numpy() + 1)
    present = np.flatnonzero(np.bincount(points))
    plain = np.zeros(present[-1] + 1, np.int64)
    plain[present] = [_plain(point) for point in present.tolist()]
    points = plain[points]
    letter = points != ord(" ")
    kept = letter | np.roll(letter, 1)
    points, owners, letter = points[kept], owners[kept], letter[kept]

    grams, sources, packed = [points[letter]], [owners[letter]], points
    for size in range(2, longest + 1):
        packed = packed[:-1] << _BITS | points[size - 1 :]
        inside = owners[: len(packed)] == owners[size - 1 :]
        grams.append(packed[inside])
        sources.append(owners[: len(packed)][inside])
    return np.concatenate(grams), np.concatenate(sources)


@lru_cache(maxsize=2**16)
def _plain(point: int) -> int:
    """A letter or digit in lower case. Anything else is a space."""
    character = chr(point)
    if unicodedata.category(character)[0] not in "LNM":
        return ord(" ")
    return ord(character.lower()[0])
