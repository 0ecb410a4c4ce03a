"""Answers given in training. Each is about one jump, and lapses when that jump has gone."""

import math

import numpy as np

from regimes.data.history.answers import ERROR, KEEP, Answers
from regimes.data.history.jumps import Verdict
from regimes.data.history.prices import Prices

_WORDS = {Verdict.KEPT: KEEP, Verdict.BAD_TICK: ERROR}
_SAME_JUMP = 0.25  # of its size: dividends and rounding alter a jump a little


def answers_used(prices: Prices) -> Answers:
    """By date alone: an answer for every jump says nothing of those that come later."""
    traded = prices.traded
    jumps = [jump for jump in traded.moves.jumps if jump.answered]
    dates = prices.spacing.iso(traded.dates[[jump.row for jump in jumps]])
    said = [_WORDS.get(jump.verdict, jump.ratio) for jump in jumps]
    return Answers.parse(dict(zip(dates, said, strict=True)))


def answered_moves(prices: Prices, answers: Answers) -> dict[str, float]:
    """The source's own log return on each answered date that it has."""
    moves = np.log(prices.frame["price"]).diff()
    moves = moves.fillna(-moves.shift(-1))  # the first price can only be set against the second
    on_dates = {date: moves.loc[date:date].dropna() for date, _ in answers.by_date}
    return {date: float(max(found, key=abs)) for date, found in on_dates.items() if len(found)}


def still_standing(answers: Answers, then: dict[str, float], prices: Prices) -> Answers:
    """Those whose dates still move as they did `then`, which they do not once a source adjusts."""
    now, standing = answered_moves(prices, answers), []
    for date, answer in answers.by_date:
        if date in then and date in now:
            size = then[date] if isinstance(answer, str) else math.log(answer)
            if abs(now[date] - then[date]) <= _SAME_JUMP * abs(size):
                standing.append((date, answer))
    return Answers(tuple(standing))
