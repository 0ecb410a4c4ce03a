"""Judging large moves. A move is real unless there is evidence against it."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.answers import ADJUST, ERROR, KEEP, Answer, Answers
from regimes.data.history.rolling import lagged, trailing_mean
from regimes.data.history.split_ratios import fits_a_split, likeliest_ratio, split_name
from regimes.data.history.witnesses import Witnesses

# Sizes of log returns.
_SMALLEST_SPLIT = 0.17  # a 5-for-4 split on a day that rises by 5%
_HALVING = math.log(1.8)
_BEYOND_A_CRASH = math.log(2.8)  # of a whole market; a single share can fall further
_ABSURD = math.log(30)
_JUMP_IN_ORDINARY_MOVES = 6
# With no volume to judge by, a jump this small is likelier real unless it stands out further.
_SMALL_SPLIT, _WITHOUT_VOLUME = 0.35, 8


class Verdict(StrEnum):
    """An open jump counts as real until it is answered."""

    OPEN = "possible_split"
    SPLIT = "split"
    BAD_TICK = "bad_tick"
    KEPT = "kept_jump"  # real, on the user's word


@dataclass(frozen=True)
class Jump:
    """A move that is not simply taken as real. `ratio` is the split's, or would be."""

    row: int
    move: float
    verdict: Verdict
    ratio: float = 1.0
    answered: bool = False

    @property
    def summary(self) -> str:
        """Such as "-86%, like a 7-for-1 split"."""
        if self.verdict is Verdict.SPLIT:
            return split_name(self.ratio)
        change = (
            f"{math.expm1(min(self.move, 700)):+,.0%}" if math.isfinite(self.move) else "the first"
        )
        return (
            f"{change}, like a {split_name(self.ratio)}" if self.verdict is Verdict.OPEN else change
        )

    @property
    def real_move(self) -> float:
        """The log return that a holder had."""
        if self.verdict is Verdict.SPLIT:
            return self.move + math.log(self.ratio)
        return math.nan if self.verdict is Verdict.BAD_TICK else self.move


@dataclass(frozen=True, eq=False)
class Moves:
    """Log returns, one per traded row, without splits and from the last price that is no error.

    Whether a price was a bad tick shows only on the next row, so each return comes twice.
    """

    live: Floats  # as known at the row's close; NaN on a price that is already known to be wrong
    settled: Floats  # as known one row later; NaN on every bad tick
    open_at_close: Flags
    split_at_close: Flags
    jumps: tuple[Jump, ...]

    @property
    def open_jumps(self) -> list[Jump]:
        """Those that only the user can settle."""
        return [jump for jump in self.jumps if jump.verdict is Verdict.OPEN]

    @property
    def bad_ticks(self) -> list[int]:
        """The rows whose price is an error."""
        return [jump.row for jump in self.jumps if jump.verdict is Verdict.BAD_TICK]

    @property
    def ratios(self) -> Floats:
        """New shares for each old one on the row of a split, and 1 elsewhere."""
        ratios = np.ones(len(self.live))
        for jump in self.jumps:
            if jump.verdict is Verdict.SPLIT:
                ratios[jump.row] = jump.ratio
        return ratios


def judge_moves(witnesses: Witnesses, answers: Answers) -> Moves:
    """The user's answer decides, then the source's own columns, then the weight of the rest."""
    moves = witnesses.moves
    said = _answers_by_row(witnesses.dates, moves, answers)
    large = np.abs(moves) > np.maximum(
        _JUMP_IN_ORDINARY_MOVES * witnesses.ordinary, _SMALLEST_SPLIT
    )
    sudden = _sudden(witnesses)
    suspects = large | sudden | witnesses.rows_that_may_hide_a_split()
    suspects[0] = True  # it has no move to be known by

    live, settled = moves.copy(), moves.copy()
    jumps: list[Jump] = []
    first_verdicts: list[Jump | None] = []
    rebound = -1  # the row that only undoes the one before it
    for row in sorted({*np.flatnonzero(suspects).tolist(), *said}):
        if row == rebound and row not in said:
            continue
        move, undone = float(live[row]), _is_bad_tick(witnesses, row, sudden[row])
        jump: Jump | None
        at_close: Jump | None
        if row in said:
            jump = at_close = _as_answered(witnesses, row, move, said[row])
        else:
            jump = at_close = _as_split(witnesses, row, large[row], answers.others)
            if _misplaced_point(witnesses, row):
                at_close = Jump(row, move, Verdict.BAD_TICK)
            if undone and row + 1 not in said:
                jump = Jump(row, move, Verdict.BAD_TICK)
        live[row], settled[row] = (each.real_move if each else move for each in (at_close, jump))
        first_verdicts.append(at_close)
        if jump:
            jumps.append(jump)
        if jump and jump.verdict is Verdict.BAD_TICK:
            live[row + 1 : row + 2] += move
            settled[row + 1 : row + 2] += move
        if jump and (jump.verdict is Verdict.BAD_TICK or undone):
            rebound = row + 1
    if witnesses.hindsight:
        live, first_verdicts = settled, [*jumps]
    opened, split = (
        _flags(first_verdicts, kind, len(moves)) for kind in (Verdict.OPEN, Verdict.SPLIT)
    )
    return Moves(live, settled, opened, split, tuple(jumps))


def _flags(jumps: list[Jump | None], verdict: Verdict, n_rows: int) -> Flags:
    flags = np.zeros(n_rows, bool)
    flags[[jump.row for jump in jumps if jump and jump.verdict is verdict]] = True
    return flags


def _answers_by_row(dates: pd.DatetimeIndex, moves: Floats, answers: Answers) -> dict[int, Answer]:
    """Among intraday bars, a day stands for its largest move."""
    said = {}
    for date, answer in answers.by_date:
        rows = dates.slice_indexer(date, date)
        if rows.start < rows.stop:
            said[int(rows.start + np.nan_to_num(np.abs(moves[rows])).argmax())] = answer
    return said


def _as_answered(witnesses: Witnesses, row: int, move: float, answer: Answer) -> Jump:
    if answer == ERROR:
        return Jump(row, move, Verdict.BAD_TICK, answered=True)
    if answer == KEEP or math.isnan(move):
        return Jump(row, move, Verdict.KEPT, answered=True)
    ratio = _ratio(witnesses, row, move) if isinstance(answer, str) else answer
    return Jump(row, move, Verdict.SPLIT, ratio, answered=True)


def _sudden(witnesses: Witnesses) -> Flags:
    """Moves far beyond the last few. A crash and its rebound come amid other large ones."""
    sizes, ordinary = np.abs(witnesses.moves), witnesses.ordinary
    recent = np.fmax(ordinary, lagged(trailing_mean(sizes.clip(max=0.3), 5)))
    limit = np.maximum(12 * recent, np.minimum(40 * ordinary, 0.15))
    return np.asarray(sizes > np.minimum(limit, _BEYOND_A_CRASH))


def _is_bad_tick(witnesses: Witnesses, row: int, sudden: bool) -> bool:
    moves = witnesses.moves
    if row == 0:
        return len(moves) > 2 and min(abs(moves[1]), abs(moves[1] + moves[2])) > _ABSURD
    if row == len(moves) - 1:
        return _misplaced_point(witnesses, row)
    left = abs(moves[row] + moves[row + 1]) / abs(moves[row]) if sudden else 1.0
    if abs(moves[row]) > _ABSURD:
        return bool(left < 0.25)
    if left >= 0.25 or witnesses.evidence.compounded:
        return False
    if witnesses.surge(row) or witnesses.traded_through(row + 1):
        return False
    return bool(left < 0.12) or witnesses.outside_its_bar(row)


def _misplaced_point(witnesses: Witnesses, row: int) -> bool:
    """A price off by 100 times or a higher power of ten, which no trading bears out."""
    powers = abs(witnesses.moves[row]) / math.log(10)
    if not (powers > 1.5 and abs(powers - round(powers)) < 0.06):
        return False
    return not (witnesses.surge(row) or witnesses.listed_split(row))


def _as_split(witnesses: Witnesses, row: int, large: bool, for_all: str | None) -> Jump | None:
    move = float(witnesses.moves[row])
    if not row:
        return None
    proved = witnesses.listed_split(row) or (
        witnesses.stated_split(row) if witnesses.follows_at_once(row) else None
    )
    if not proved and not (large and _could_be_split(witnesses, row)):
        return None
    if for_all == KEEP:
        return Jump(row, move, Verdict.KEPT, answered=True)
    if proved:
        return Jump(row, move, Verdict.SPLIT, proved)
    verdict = Verdict.SPLIT if for_all == ADJUST else Verdict.OPEN
    return Jump(row, move, verdict, _ratio(witnesses, row, move), answered=for_all is not None)


def _could_be_split(witnesses: Witnesses, row: int) -> bool:
    move = float(witnesses.moves[row])
    ordinary = witnesses.ordinary[row]
    if abs(move) > _ABSURD and not witnesses.surge(row, math.exp(-move)):
        return True
    if witnesses.stated_split(row):
        return fits_a_split(move - witnesses.stated_moves[row], ordinary)
    if abs(move) < _JUMP_IN_ORDINARY_MOVES * ordinary * math.sqrt(witnesses.bars_spanned(row) / 4):
        return False

    surge, traded = witnesses.surge(row, math.exp(-move)), witnesses.traded_through(row)
    if surge or traded or witnesses.trades_all_week(row):
        return False
    if surge is None and abs(move) < min(_SMALL_SPLIT, _WITHOUT_VOLUME * ordinary):
        return False
    quiet_gap = surge is False and traded is False
    if abs(move) < _BEYOND_A_CRASH and not quiet_gap and witnesses.amid_large_moves(row):
        return False
    if witnesses.knows_its_splits or not math.isnan(witnesses.stated_moves[row]):
        # The source stands by this move, but no share halves or doubles on ordinary volume.
        return abs(move) > _HALVING and surge is False and fits_a_split(move, ordinary)
    return (quiet_gap and move < 0) or fits_a_split(move, ordinary)


def _ratio(witnesses: Witnesses, row: int, move: float) -> float:
    stated = witnesses.listed_split(row) or witnesses.stated_split(row)
    return stated or likeliest_ratio(move, witnesses.ordinary[row])
