"""Notices about a price history's damage, the same for files and for Yahoo."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from regimes.arrays import Flags
from regimes.data.damage import halted_rows, judge_moves, partial_last_volume
from regimes.data.rolling import trailing_mean
from regimes.data.spacing import Spacing, start_of_latest_spacing
from regimes.errors import Notice

_MOST_DATES = 10_000  # a notice lists no more; its message counts them all
_VOLUME_STEP, _VOLUME_ROWS = math.log(8), 20


def diagnose(frame: pd.DataFrame, spacing: Spacing) -> tuple[Notice, ...]:
    """Every notice, judged with the whole history in view."""
    halted = halted_rows(frame, spacing, hindsight=True)
    traded = frame[~halted] if halted.any() else frame
    return (
        *spacing_notices(frame.index, spacing),
        *_price_notices(traded, spacing),
        *_halts(frame.index, halted, spacing),
        *_volume_notices(traded, spacing),
        *_staleness(frame.index, spacing),
    )


def spacing_notices(dates: pd.DatetimeIndex, spacing: Spacing) -> Iterator[Notice]:
    """One notice if earlier bars are much slower than the latest."""
    if row := start_of_latest_spacing(dates):
        (date,) = spacing.iso(dates[row : row + 1])
        message = (
            f"Bars before {date} are much further apart, and would pose as a turbulent regime. "
            f"Those {row:,} rows are not fitted; to study them, end the dates there."
        )
        yield Notice("mixed_spacing", message, (date,))


def _dates(dates: pd.DatetimeIndex, spacing: Spacing) -> tuple[str, ...]:
    return spacing.iso(dates[-_MOST_DATES:])


def _listed(dates: pd.DatetimeIndex, spacing: Spacing) -> str:
    shown = ", ".join(spacing.iso(dates[:3]))
    return shown + (f" and {len(dates) - 3:,} more" if len(dates) > 3 else "")


def _price_notices(frame: pd.DataFrame, spacing: Spacing) -> Iterator[Notice]:
    moves = judge_moves(frame["price"].to_numpy())
    bad = moves.bad_in_hindsight
    if bad.any():
        dates = frame.index[bad]
        message = (
            f"On {_listed(dates, spacing)}, the price is far from its neighbours and looks like "
            "an error. It is kept out of the features."
        )
        yield Notice("bad_tick", message, _dates(dates, spacing))
    splits = np.flatnonzero((moves.split != 0) & ~bad)
    if len(splits):
        dates, split = frame.index[splits], moves.split[splits[0]]
        ratio = f"{math.exp(abs(split)):g}"
        shape = f"{ratio}-for-1 split" if split < 0 else f"1-for-{ratio} reverse split"
        message = (
            f"The price jumps on {_listed(dates, spacing)}, "
            f"{'first ' if len(splits) > 1 else ''}by {math.expm1(moves.returns[splits[0]]):+.0%}, "
            f"as an unadjusted {shape} would. Prices alone cannot tell a split from a real move."
        )
        yield Notice("possible_split", message, _dates(dates, spacing))


def _halts(dates: pd.DatetimeIndex, halted: Flags, spacing: Spacing) -> Iterator[Notice]:
    if halted.any():
        first = spacing.iso(dates[halted][:1])[0]
        message = (
            f"The price only repeats on {spacing.count(halted.sum())}, starting {first}, as in a "
            "halt or a filled gap. Those rows get no regime."
        )
        yield Notice("halt", message, _dates(dates[halted], spacing))
    steps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    resumed = dates[1:][steps > max(21.0, 4 * 365 / spacing.bars_per_year)]
    if len(resumed):
        message = (
            f"Rows are missing for a long stretch before {_listed(resumed, spacing)}. "
            "The move across a gap counts as one bar."
        )
        yield Notice("gap", message, _dates(resumed, spacing))


def _volume_notices(frame: pd.DataFrame, spacing: Spacing) -> Iterator[Notice]:
    volume = frame["volume"].to_numpy()
    known = np.isfinite(volume)
    if not known.any():
        yield Notice("no_volume", "The history has no volume, so regimes come from price alone.")
        return
    if not known.all():
        message = f"Volume is missing or zero on {spacing.count((~known).sum())} of {len(known):,}"
        if known.argmax() > _VOLUME_ROWS:
            message += f", and starts only on {spacing.iso(frame.index[known][:1])[0]}"
        message += ". Those rows are read from their returns alone."
        yield Notice("missing_volume", message, _dates(frame.index[~known], spacing))
    if partial_last_volume(volume):
        message = "The last bar's volume is so low that it looks unfinished, and is not used."
        yield Notice("partial_volume", message, spacing.iso(frame.index[-1:]))

    level = np.log(volume[known])
    rows = _VOLUME_ROWS
    if len(level) > 2 * rows:
        average = trailing_mean(level, rows)
        shifts = average[2 * rows - 1 :] - average[rows - 1 : -rows]
        steps = np.diff(level)[rows - 1 : rows - 1 + len(shifts)]
        noise = 5 * np.median(np.abs(steps))
        sharp = np.minimum(np.abs(shifts), np.sign(shifts) * steps) > max(_VOLUME_STEP, noise)
        if sharp.any():
            dates = frame.index[known][rows + np.flatnonzero(sharp)]
            message = (
                f"Volume moves to another scale on {_listed(dates, spacing)}, as if its unit had "
                "changed. Such a step does not count as volume growth."
            )
            yield Notice("volume_scale_change", message, _dates(dates, spacing))


def _staleness(dates: pd.DatetimeIndex, spacing: Spacing) -> Iterator[Notice]:
    days_old = (pd.Timestamp.now() - dates[-1]).days
    if days_old > 10 + 2 * 365 / spacing.bars_per_year:
        last = spacing.iso(dates[-1:])
        message = f"The history ends on {last[0]}, so its latest reading is not today's."
        yield Notice("stale", message, last)
