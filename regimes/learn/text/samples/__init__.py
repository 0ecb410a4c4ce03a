"""Bundled texts, so that the Text page works at once. CREDITS.md says where they are from."""

import gzip
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from regimes.data.files.typed_table import Upload, read_table
from regimes.learn.text.segmenter import Segmenter

HEADLINES = {"English headlines": "headlines-en.csv", "Chinese headlines": "headlines-zh.csv"}
_WORDS_PER_LINE = 12


@cache
def sample_headlines(name: str) -> pd.DataFrame:
    """Model-written and model-labelled: "headline" and "topic"."""
    return read_table(Upload(name, files(__name__).joinpath(HEADLINES[name]).read_bytes()))


@cache
def sample_segmenter() -> Segmenter:
    """Trained on common words in random order, each as often as its count says."""
    listing = gzip.decompress(files(__name__).joinpath("word-counts.txt.gz").read_bytes())
    cells = np.array(listing.decode().split(), dtype=object)
    words = np.random.default_rng(0).permutation(np.repeat(cells[::2], cells[1::2].astype(int)))
    starts = range(0, len(words), _WORDS_PER_LINE)
    return Segmenter.train(" ".join(words[start : start + _WORDS_PER_LINE]) for start in starts)
