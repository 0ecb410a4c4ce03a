"""Real histories from REGIMES_TEST_DATA, and simulated ones."""

import logging
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

import regimes
from regimes.market.fit.study import hindsight_study
from regimes.market.settings import Settings

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from markets import as_csv, as_prices, simulate

__all__ = ["as_csv", "as_prices", "simulate"]
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def shared(name: str) -> Path:
    if not (folder := os.environ.get("REGIMES_TEST_DATA")):
        sys.exit("This benchmark needs real files: set REGIMES_TEST_DATA to their folder.")
    return Path(folder, name)


def histories() -> dict[str, regimes.Prices]:
    paths = sorted(shared("histories").iterdir())
    return {path.stem: regimes.read_prices(path) for path in paths}


def feature_matrix(prices: regimes.Prices, **options: object) -> np.ndarray:
    """The complete rows, since hmmlearn takes no gaps."""
    columns = hindsight_study(prices, Settings(**options)).features.columns
    return np.ascontiguousarray(pd.DataFrame(columns.T).dropna())


def best_of_ten(X: np.ndarray, states: int = 3, seeds: int = 10) -> float:
    """hmmlearn's best log-likelihood, leaving out fits that fail or have a collapsed state."""
    scores = [-np.inf]
    for seed in range(seeds):
        peer = GaussianHMM(
            states, "full", n_iter=1000, tol=0.01, implementation="scaling", random_state=seed
        )
        try:
            score = peer.fit(X).score(X)
        except ValueError:
            continue
        if score > max(scores) and peer.predict_proba(X).sum(axis=0).min() >= X.shape[1] + 2:
            scores.append(score)
    return max(scores)


def one_start(X: np.ndarray) -> GaussianHMM:
    return GaussianHMM(3, "full", n_iter=1000, tol=0.01, random_state=0).fit(X)
