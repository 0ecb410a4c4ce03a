"""Rows of features, laid out for the kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regimes.arrays import Flags, Floats, Integers
from regimes.covariances import centred, observed_rows
from regimes.errors import InputError
from regimes.hmm.compiler.kernels import as_floats

MAX_STATES, MAX_FEATURES = 64, 128  # kernels keep these matrices on the stack
_RUN_ROWS = 512  # a run's columns stay in the first-level cache


class Observations(NamedTuple):
    """Features with gaps. A run is a stretch of rows that all lack the same features."""

    columns: Floats  # (features, rows), zero where missing
    edges: Integers  # the first row of each sequence, then the number of rows
    run_edges: Integers
    run_patterns: Integers  # for each run, its row of `patterns`
    patterns: Flags  # (patterns, features), true where observed; the first is complete


def check_shape(n_states: int, n_features: int, n_rows: int | None = None) -> None:
    """Refuse a model that the kernels cannot hold, or that so few rows cannot fit."""
    if not 1 <= n_states <= MAX_STATES or n_features > MAX_FEATURES:
        raise InputError(f"Use 1 to {MAX_STATES} states and at most {MAX_FEATURES} features.")
    needed = 2 * n_states * (n_features + 2)
    if n_rows is not None and n_rows < needed:
        raise InputError(
            f"{n_states} states need at least {needed} rows, and there are {n_rows}. "
            "Use more rows or fewer states."
        )


def sequence_edges(n_rows: int, lengths: ArrayLike | None = None) -> Integers:
    """The first row of each sequence, then the number of rows."""
    if lengths is None:
        return np.array([0, n_rows], dtype=np.int64)
    sizes = np.asarray(np.asarray(lengths).tolist())  # so that numbers held as objects count
    whole = sizes.ndim == 1 and sizes.dtype.kind in "iuf" and (sizes % 1 == 0).all()
    if not whole or (sizes < 1).any() or sizes.sum() != n_rows:
        raise InputError(f"lengths must be positive whole numbers that add up to {n_rows} rows.")
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def observe(columns: Floats, edges: Integers | None = None) -> Observations:
    """Lay out (features, rows) values, in which NaN means missing."""
    n_features, n_rows = columns.shape
    missing = np.isnan(columns)
    firsts = np.arange(0, n_rows, _RUN_ROWS)
    if missing.any():
        changes = np.flatnonzero((missing[:, 1:] != missing[:, :-1]).any(axis=0)) + 1
        firsts = np.union1d(firsts, changes)
        gaps = np.vstack([np.zeros(n_features, bool), missing[:, firsts].T])
        lacking, run_patterns = np.unique(gaps, axis=0, return_inverse=True)
        run_patterns = run_patterns[1:]
        columns = np.where(missing, 0.0, columns)
    else:
        lacking, run_patterns = np.zeros((1, n_features), bool), np.zeros(len(firsts), np.int64)
    return Observations(
        as_floats(columns),
        sequence_edges(n_rows) if edges is None else edges,
        np.append(firsts, n_rows),
        np.ascontiguousarray(run_patterns),
        np.ascontiguousarray(~lacking),
    )


def standardise(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Each feature with mean 0 and variance 1 over its observed rows, then its centre and scale."""
    scaled, centre, missing = centred(as_floats(columns))
    scale = np.sqrt(np.einsum("it,it->i", scaled, scaled) / np.maximum(observed_rows(missing), 1))
    flat = np.flatnonzero(~(scale > 1e-13 * np.abs(centre)))
    if len(flat):
        raise InputError(f"Feature {flat[0] + 1} never changes, so it has no states. Leave it out.")
    scaled /= scale[:, None]
    scaled[missing] = np.nan
    return scaled, centre, scale
