"""Notices about a price history's damage, the same for files and for Yahoo."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from regimes.arrays import Flags
from regimes.data.history.halts import partial_last_volume
from regimes.data.history.jumps import Verdict
from regimes.data.history.rolling import trailing_mean
from regimes.data.history.spacing import (
    Spacing,
    days_since_last,
    start_of_latest_spacing,
    start_of_slower_spacing,
)
from regimes.data.history.traded import Traded
from regimes.errors import Notice

_MOST_DATES = 10_000  # a notice lists no more; its message counts them all
_VOLUME_STEP, _VOLUME_ROWS = math.log(8), 20
_JUMP_SENTENCES = {  # by verdict, and by whether the user gave it
    (Verdict.OPEN, False): (
        "The data cannot tell a split from a real move on {}. Until you say, it counts as real."
    ),
    (Verdict.BAD_TICK, False): (
        "The price on {} is far from its neighbours and looks like an error. It is not used."
    ),
    (
        Verdict.SPLIT,
        False,
    ): "The source's own columns show a split on {}. Earlier prices are adjusted.",
    (Verdict.SPLIT, True): "Earlier prices are adjusted for the split on {}, as you chose.",
    (Verdict.BAD_TICK, True): "The price on {} is not used, as you chose.",
    (Verdict.KEPT, True): "The move on {} counts as real, as you chose.",
}


def diagnose(
    frame: pd.DataFrame, spacing: Spacing, traded: Traded, unfinished: bool | None
) -> tuple[Notice, ...]:
    """Every notice, judged with the whole history in view."""
    return (
        *spacing_notices(frame.index, spacing),
        *jump_notices(traded, spacing),
        *_halts(frame.index, ~traded.rows, spacing),
        *_volume_notices(frame[traded.rows], spacing, unfinished),
        *_staleness(frame.index, spacing),
    )


def spacing_notices(dates: pd.DatetimeIndex, spacing: Spacing) -> Iterator[Notice]:
    """One notice if the bars turn much faster, or much slower."""
    if row := start_of_latest_spacing(dates):
        (date,) = spacing.iso(dates[row : row + 1])
        message = (
            f"Bars before {date} are much further apart, and would pose as a turbulent regime. "
            f"Those {row:,} rows are not fitted; to study them, end the dates there."
        )
        yield Notice("mixed_spacing", message, (date,))
    elif row := start_of_slower_spacing(dates):
        (date,) = spacing.iso(dates[row : row + 1])
        message = (
            f"Bars from {date} on are much further apart. Each move is weighed by the time that "
            "it took, and annual figures follow the dates."
        )
        yield Notice("mixed_spacing", message, (date,))


def _dates(dates: pd.DatetimeIndex, spacing: Spacing) -> tuple[str, ...]:
    return spacing.iso(dates[-_MOST_DATES:])


def _listed(dates: pd.DatetimeIndex, spacing: Spacing) -> str:
    shown = ", ".join(spacing.iso(dates[:3]))
    return shown + (f" and {len(dates) - 3:,} more" if len(dates) > 3 else "")


def jump_notices(traded: Traded, spacing: Spacing) -> Iterator[Notice]:
    """One for each kind of verdict."""
    groups = defaultdict(list)
    for jump in traded.moves.jumps:
        groups[jump.verdict, jump.answered].append(jump)
    for (verdict, answered), sentence in _JUMP_SENTENCES.items():
        if jumps := groups[verdict, answered]:
            dates = _dates(traded.dates[[jump.row for jump in jumps]], spacing)
            latest = [
                f"{date} ({jump.summary})"
                for date, jump in zip(dates[-3:], jumps[-3:], strict=True)
            ]
            earlier = f" and {len(jumps) - 3:,} earlier" if len(jumps) > 3 else ""
            yield Notice(verdict.value, sentence.format(", ".join(latest) + earlier), dates)


def _halts(dates: pd.DatetimeIndex, halted: Flags, spacing: Spacing) -> Iterator[Notice]:
    if halted.any():
        first = spacing.iso(dates[halted][:1])[0]
        message = (
            f"The price only repeats on {spacing.count(halted.sum())}, starting {first}, as in a "
            "halt or a filled gap. Those rows get no regime."
        )
        yield Notice("halt", message, _dates(dates[halted], spacing))
    resumed = dates[days_since_last(dates) > max(21.0, 4 * 365 / spacing.bars_per_year)]
    if len(resumed):
        message = (
            f"Rows are missing for a long stretch before {_listed(resumed, spacing)}. "
            "The move across a gap counts as one bar."
        )
        yield Notice("gap", message, _dates(resumed, spacing))


def _volume_notices(
    frame: pd.DataFrame, spacing: Spacing, unfinished: bool | None
) -> Iterator[Notice]:
    volume = frame["volume"].to_numpy()
    known = np.isfinite(volume)
    if not known.any():
        yield Notice("no_volume", "The history has no volume, so only its price is used.")
        return
    if not known.all():
        message = f"Volume is missing or zero on {spacing.count((~known).sum())} of {len(known):,}"
        if known.argmax() > _VOLUME_ROWS:
            message += f", and starts only on {spacing.iso(frame.index[known][:1])[0]}"
        message += ". Those rows are read from their returns alone."
        yield Notice("missing_volume", message, _dates(frame.index[~known], spacing))
    if unfinished or (unfinished is None and partial_last_volume(volume)):
        message = (
            "The market is still open, so the last bar's price may change. Its volume is not used."
            if unfinished
            else "The last bar's volume is so low that it looks unfinished, and is not used."
        )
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
    if spacing.outdates(pd.Timestamp.now() - dates[-1]):
        last = spacing.iso(dates[-1:])
        moment = last[0].replace("T", " ")
        message = f"The history ends on {moment}, so its latest reading is not today's."
        yield Notice("stale", message, last)
