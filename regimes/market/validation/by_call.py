"""How a series did on the bar after each of another market's calls."""

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats, Integers
from regimes.data.history.spacing import period_ends
from regimes.market.fit.borrowing import Borrowed
from regimes.market.validation.resampling import interval, resampled_sums

TAIL = 0.05
_BLOCKS_A_YEAR, _BLOCK_RANGE = 4, (3, 60)
_FEWEST_BARS, _FEWEST_BLOCKS = 3, 5


def by_call(borrowed: Borrowed) -> pd.DataFrame:
    """A row per regime. `return` is what a year of it compounds to, and `volatility` is annual.

    `worst_loss` is of one bar, and `tail_loss` the mean of the worst 5%. Intervals are 95%, by
    block bootstrap, and empty for a regime seen in too few separate blocks.
    """
    study, calls = borrowed.study, borrowed.labels[:-1]
    per_year = study.spacing.bars_per_year
    block = int(np.clip(round(per_year / _BLOCKS_A_YEAR), *_BLOCK_RANGE))
    returns, lengths = (
        each[-len(calls) :] for each in (study.bars.real.settled, study.bars.lengths)
    )
    losses, pairs = -np.expm1(returns), _beside_the_market(borrowed)
    rows = []
    for state, name in enumerate(borrowed.states.names):
        after = (calls == state) & np.isfinite(returns)
        row = {"regime": name, "bars": int(after.sum()), "share": float(np.mean(calls == state))}
        rows.append(row)
        if after.sum() < _FEWEST_BARS:
            continue
        limit = np.quantile(losses[after], 1 - TAIL)
        terms = [lengths, returns, returns**2, (losses - limit).clip(0) / TAIL]
        time, total, square, beyond = _means(np.array(terms), after, block)
        figures = {
            "return": np.expm1((total / time * per_year).clip(max=700)),
            "volatility": np.sqrt((square - total**2).clip(0) / time * per_year),
            "tail_loss": limit + beyond,
            "beta": _beta(pairs, (calls == state) & np.isfinite(pairs[0]), block),
        }
        row["worst_loss"] = float(losses[after].max())
        for figure, values in figures.items():
            row[figure] = values[0]
            if np.isfinite(values[1:]).any():
                row[f"{figure}_low"], row[f"{figure}_high"] = interval(values[1:]).tolist()
    ranged = ("return", "volatility", "tail_loss", "beta")
    bounded = [f"{figure}{end}" for figure in ranged for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["regime", "bars", "share", "worst_loss", *bounded])


def _means(terms: Floats, members: Flags, block: int) -> Floats:
    """Each term's mean over the members, then the same on each resample: (terms, 1 + draws)."""
    counted = np.where(members, np.vstack([np.ones(len(members)), terms]), 0.0)
    sums = counted.sum(axis=1, keepdims=True)
    if len(np.unique(np.flatnonzero(members) // block)) >= _FEWEST_BLOCKS:
        sums = np.hstack([sums, resampled_sums(counted, block)])
    return np.asarray(sums[1:] / np.where(sums[0] >= _FEWEST_BARS - 0.5, sums[0], np.nan))


def _beta(pairs: Floats, members: Flags, block: int) -> Floats:
    ours, theirs, felt = pairs
    y, x, z, yz, xz = _means(np.array([*pairs, ours * felt, theirs * felt]), members, block)
    return np.asarray((yz - y * z) / np.where(xz - x * z > 1e-16, xz - x * z, np.nan))


def _beside_the_market(borrowed: Borrowed) -> Floats:
    """From each call: the series' return, the market's, and the market's moves that bear on it.

    Each runs to the next close on which both have traded. Where the market closes later, its bar
    before also moves the series, and counts toward the beta, as Scholes and Williams proposed.
    """
    study, market = borrowed.study, borrowed.market.study
    ours = np.nancumsum(study.bars.real.settled)[-len(borrowed.dates) :]
    theirs = np.nancumsum(market.bars.real.settled)
    latest = borrowed.carried.latest
    if market.spacing.bars_per_year > 2 * study.spacing.bars_per_year:
        # A month's close may stand under its first day. The better match tells.
        ends = market.bars.dates.searchsorted(period_ends(borrowed.dates, study.spacing), "right")
        latest = max((latest, ends - 1), key=lambda rows: _match(ours, theirs[rows]))
    shared: Integers = np.flatnonzero(np.diff(latest, prepend=-1) > 0)
    moves = np.diff(theirs[latest[shared]])
    last_bar = np.diff(theirs, prepend=0.0)[latest[shared[:-1]]]
    pairs = np.full((3, len(ours) - 1), np.nan)
    pairs[:, shared[:-1]] = np.diff(ours[shared]), moves, moves + waits(borrowed) * last_bar
    return pairs


def waits(borrowed: Borrowed) -> bool:
    """Whether, on most bars, the market's call of the same date is not yet used."""
    return bool(np.mean(borrowed.carried.held_back) > 0.5)


def _match(ours: Floats, theirs: Floats) -> float:
    return abs(float((np.diff(ours) * np.diff(theirs)).sum()))
