"""The holdings' prices on the dates that all of them traded. No gap is ever filled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.data.history.answers import Answers
from regimes.data.history.health import jump_notices
from regimes.data.history.jumps import Verdict
from regimes.data.history.prices import Prices
from regimes.data.history.spacing import YEAR, Spacing, days_since_last
from regimes.data.history.traded import Traded, traded_rows
from regimes.data.holdings.holdings import listed
from regimes.data.parsing.currencies import main_unit
from regimes.errors import InputError, Notice
from regimes.market.portfolio.book import Book
from regimes.market.settings import Settings

_FEWEST_DATES = 3
_SLACK = pd.Timedelta(days=4)  # a long weekend does not limit the start
_LONG_GAP_DAYS, _LONG_GAP_BARS = 12.0, 3


@dataclass(frozen=True, eq=False)
class Panel:
    """`levels` grow as a holder's money did, in the portfolio's currency, from 1.

    A row uses no later one, but a date goes once the next shows that its price was a bad tick.
    """

    levels: pd.DataFrame
    later: pd.DataFrame  # after the last shared date, with each holding at its latest price
    prices: dict[str, Prices]  # between the chosen dates, with the answers about jumps
    last_rates: dict[str, float]
    doubts: dict[str, pd.DatetimeIndex]  # every open jump, those outside the levels included
    limits: str  # which holdings set the first and last dates; empty if none does
    notices: tuple[Notice, ...]

    @property
    def open_jumps(self) -> dict[str, pd.DatetimeIndex]:
        """By symbol, the unanswered jumps that the levels hold."""
        dates = self.levels.index
        return {s: held for s, on in self.doubts.items() if len(held := on[_within(on, dates)])}

    @property
    def last_date(self) -> pd.Timestamp:
        """Of any holding's prices, used or not."""
        return max(one.frame.index[-1] for one in self.prices.values())


def align(book: Book, settings: Settings) -> Panel:
    """A move across a date that another holding lacks stays whole, in the next shared bar."""
    rates = {f"The {code} rate": rate.prices for code, rate in book.rates.items()}
    prices = _chosen(book.prices | rates, settings)
    spacing = _shared_spacing(prices)
    traded = {symbol: _traded(one) for symbol, one in prices.items()}
    closes = {symbol: _closes(prices[symbol], one) for symbol, one in traded.items()}
    last = max(closes[symbol].index[-1] for symbol in book.prices)
    limits, dates = _limits(closes, last, spacing), next(iter(closes.values())).index
    for one in closes.values():
        dates = dates if dates.equals(one.index) else dates[dates.isin(one.index)]
    if len(dates) < _FEWEST_DATES:
        raise InputError(
            f"The holdings have prices on only {len(dates)} of the same dates. "
            f"{limits or 'Their bars are dated differently.'} Use histories that overlap."
        )
    tails = [closes[s].index[closes[s].index > dates[-1]] for s in book.prices]
    every = dates.append(tails).unique().sort_values()
    logs = {s: one.reindex(every, method="ffill").to_numpy() for s, one in closes.items()}
    exchange = {code: rate.power * logs[f"The {code} rate"] for code, rate in book.rates.items()}
    levels = np.column_stack(
        [logs[s] + exchange.get(main_unit(book.quoted_in.get(s, ""))[0], 0) for s in book.prices]
    )
    jumps = {s: t.dates[[jump.row for jump in t.moves.open_jumps]] for s, t in traded.items()}
    notices = (
        *([Notice("shared_period", limits)] if limits else []),
        *_dates_left_out(closes, dates, spacing),
        *_own_notices(prices, traded),
    )
    grown = pd.DataFrame(np.exp(levels - levels[0]), every, list(book.prices))
    return Panel(
        grown[: len(dates)],
        grown[len(dates) :],
        {symbol: prices[symbol] for symbol in book.prices},
        {
            code: float(prices[f"The {code} rate"].frame["price"].asof(dates[-1])) ** rate.power
            for code, rate in book.rates.items()
        },
        {symbol: on for symbol, on in jumps.items() if len(on)},
        limits,
        notices,
    )


def _within(moments: pd.DatetimeIndex, dates: pd.DatetimeIndex) -> pd.Index:
    return (moments > dates[0]) & (moments <= dates[-1])


def _chosen(prices: dict[str, Prices], settings: Settings) -> dict[str, Prices]:
    answers = Answers.parse(settings.splits)
    owners = {date: _jumping_on(date, prices) for date, _ in answers.by_date}
    chosen = {}
    for symbol, one in prices.items():
        dated = {date: answer for date, answer in answers.by_date if symbol in owners[date]}
        by_date = tuple(sorted((dated | dict(one.answers.by_date)).items()))  # its own prevail
        try:
            answered = one.answered(Answers(by_date, one.answers.others or answers.others).text)
            chosen[symbol] = answered.between(settings.start, settings.end).evenly_spaced()
        except InputError as error:
            raise InputError(f"{symbol}: {error}") from error
    return chosen


def _jumping_on(date: str, prices: dict[str, Prices]) -> list[str]:
    """An answer about a date is for the holdings that jump on it, and must not split the rest."""
    jumping = [
        symbol
        for symbol, one in prices.items()
        if len(prices) == 1
        or any(
            one.traded.dates[jump.row].isoformat().startswith(date)
            for jump in one.traded.moves.jumps
        )
    ]
    if not jumping:
        raise InputError(f"splits names {date}, but no holding jumps then. Leave that date out.")
    return jumping


def _shared_spacing(prices: dict[str, Prices]) -> Spacing:
    """A week or a month is often dated by its first day, so it cannot be matched with days."""
    kinds = defaultdict(list)
    for symbol, one in prices.items():
        length = f"a {one.spacing.unit}"
        if one.spacing.intraday:
            length = f"{1440 * np.nanmedian(days_since_last(one.frame.index)):.3g} minutes"
        kinds[length].append(symbol)
    if len(kinds) > 1:
        lengths = "; ".join(f"{kind} for {listed(symbols)}" for kind, symbols in kinds.items())
        raise InputError(f"The bars differ in length: {lengths}. Use one length for all holdings.")
    return next(iter(prices.values())).spacing


def _traded(prices: Prices) -> Traded:
    return traded_rows(
        prices.frame, prices.spacing, prices.evidence, prices.answers, hindsight=False
    )


def _closes(prices: Prices, traded: Traded) -> pd.Series:
    """The log growth, without halts and bad ticks."""
    if np.ptp(traded.price) == 0:  # a money fund, which is not halted
        return pd.Series(0.0, prices.frame.index)
    moves = traded.moves
    ticks = [jump.row for jump in moves.jumps if jump.verdict is Verdict.BAD_TICK]
    return pd.Series(np.delete(np.nancumsum(moves.settled), ticks), traded.dates.delete(ticks))


def _limits(closes: dict[str, pd.Series], last: pd.Timestamp, spacing: Spacing) -> str:
    firsts = pd.Series({symbol: one.index[0] for symbol, one in closes.items()})
    lasts = pd.Series({symbol: one.index[-1] for symbol, one in closes.items()})
    sentences = []
    for verb, ends, limit, other, reach, slack in (
        ("start", firsts, firsts.max(), firsts.min(), "go back to", _SLACK),
        ("end", lasts, lasts.min(), last, "run to", pd.Timedelta(0)),
    ):
        if abs(limit - other) > slack:
            when, furthest = spacing.iso(pd.DatetimeIndex([limit, other]))
            names = listed(list(ends.index[ends == limit]), 3)
            sentences.append(
                f"The {verb} is limited by {names}, to {when}; other prices {reach} {furthest}."
            )
    return " ".join(sentences)


def _dates_left_out(
    closes: dict[str, pd.Series], dates: pd.DatetimeIndex, spacing: Spacing
) -> Iterator[Notice]:
    own = {symbol: one.index[_within(one.index, dates)] for symbol, one in closes.items()}
    if fuller := [one for one in own.values() if len(one) >= len(dates)]:
        every = fuller[0].append(fuller[1:]).nunique()
        most = sorted(own, key=lambda symbol: len(own[symbol]))
        lacking = [f"{s} lacks {every - len(own[s]):,}" for s in most if len(own[s]) < every]
        message = (
            f"Left out {spacing.count(every - len(dates) + 1)} on which not every holding traded "
            f"({listed(lacking, 3)}). No price is filled in: those moves count in the next bar."
        )
        yield Notice("unshared_dates", message)
    longest = max(_LONG_GAP_DAYS, _LONG_GAP_BARS * YEAR / spacing.bars_per_year)
    gapped = [s for s, one in closes.items() if _has_gap(one.index, dates, longest)]
    if gapped:
        resumed = spacing.iso(dates[days_since_last(dates) > longest])
        message = (
            f"Prices of {listed(gapped, 3)} are missing or halted for a long stretch before "
            f"{listed(resumed, 3)}. Every holding's move across it counts as one bar."
        )
        yield Notice("gap", message, resumed)


def _has_gap(own: pd.DatetimeIndex, dates: pd.DatetimeIndex, longest: float) -> bool:
    return bool(((days_since_last(own) > longest) & _within(own, dates)).any())


def _own_notices(prices: dict[str, Prices], traded: dict[str, Traded]) -> Iterator[Notice]:
    """What reading and cleaning found since all had prices, once for all whom it concerns."""
    # Not by the shared dates: a bad tick at either end is what moved that end.
    first = f"{max(one.frame.index[0] for one in prices.values()):%Y-%m-%d}"
    concerned = defaultdict(list)
    for symbol, one in prices.items():
        for notice in (*jump_notices(traded[symbol], one.spacing), *one.reading_notices):
            if not notice.dates or any(first <= date[:10] for date in notice.dates):
                concerned[notice].append(symbol)
    for notice, symbols in concerned.items():
        yield replace(notice, message=f"{listed(symbols, 3)}: {notice.message}")
