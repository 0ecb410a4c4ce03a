"""Repairs to Yahoo's allowance for dividends and capital gains.

On an ex-date, Yahoo lowers all earlier adjusted prices by the payout's share of the last close. So
the reply tells three things that should agree: what was listed, what was allowed for, and how far
the close fell. Only the allowance is ever changed, so a move in the close itself always stays.
"""

import numpy as np
import pandas as pd

from regimes.data.yahoo.repairs import (
    UNMISTAKABLE,
    heavy_trading,
    positive,
    previous,
    product_of_later,
    repaired,
    usual_moves,
)
from regimes.errors import Notice

_ROUNDING = 2e-4  # an allowance smaller than this is lost in the adjusted prices' digits
_SMALLEST_FALSE_PAYOUT = 0.15  # a smaller one could have been offset by a real rise
_REPEAT_WITHIN = pd.Timedelta(days=7)
_SHORTEST_SCHEDULE = pd.Timedelta(days=20)
_LIKELY, _CONVINCING = 4, 9  # squared deviations, as `_support` counts


def repair_payouts(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """Correct each allowance that shows one of the known faults."""
    if not (bars["dividend"] > 0).any() and not (bars["gain"] > 0).any():
        return bars, []
    payouts = _payouts(bars)
    repeats = _repeats(payouts)
    payouts.loc[repeats.index, "listed"] = 0.0
    faults = {
        "a dividend was counted twice": repeats,
        "a capital gain was counted twice": _doubled_gains(payouts),
        "a payout was left out of the adjusted close": _left_out(payouts),
        "a dividend was counted far above its size": _inflated(payouts),
    }
    factors, notices = pd.Series(1.0, bars.index), []
    for fault, right in faults.items():
        allowed = payouts["allowed"][right.index]
        changed = right[(right - allowed).abs() > _ROUNDING]
        factors[changed.index] = (1 - changed) / (1 - allowed[changed.index])
        notices += repaired(fault, changed.index)
    return bars.assign(adjusted=bars["adjusted"] * product_of_later(factors.to_numpy())), notices


def _payouts(bars: pd.DataFrame) -> pd.DataFrame:
    """A row for each ex-date. All but "amount" are shares of the close before it."""
    close = positive(bars["close"])
    before = previous(close)
    # An allowance above the price turns earlier adjusted prices negative, which can be undone.
    discount = (bars["adjusted"] / close).replace([0, np.inf, -np.inf], np.nan)
    allowed = 1 - previous(discount.to_numpy()) / discount
    dividend, gain = bars["dividend"] / before, bars["gain"] / before
    fall = pd.Series(1 - close / before, bars.index)
    ex_date = (bars["dividend"] > 0) | (bars["gain"] > 0)
    payouts = pd.DataFrame(
        {
            "amount": bars["dividend"],
            # A fund's dividend may include its capital gain, unless it is the smaller.
            "listed": dividend.where(dividend >= gain, dividend + gain),
            "gain": gain,
            "allowed": allowed,
            "allowed_nearby": allowed.mask(ex_date, 0).rolling(7, 1, center=True).sum(),
            "fall": fall,
            "opening_fall": 1 - positive(bars["open"]) / before,
            "largest_fall": fall.rolling(21, 1, center=True).max(),
            "heavy_trading": heavy_trading(bars),
        }
    )[ex_date]
    payouts["noise"] = usual_moves(close, np.flatnonzero(ex_date))
    return payouts[payouts["allowed"].notna()]


def _support(payouts: pd.DataFrame, share: pd.Series, rival: pd.Series | float) -> pd.Series:
    """How much better `share` explains each fall than `rival` does: twice the log likelihood."""
    fall = payouts["fall"]
    return ((fall - rival) ** 2 - (fall - share) ** 2) / payouts["noise"] ** 2


def _repeats(payouts: pd.DataFrame) -> pd.Series:
    """The same dividend twice within days, from a payer who otherwise waits weeks."""
    waits = payouts.index.to_series().diff()
    apart = ~(waits < _SHORTEST_SCHEDULE)
    again = (waits <= _REPEAT_WITHIN) & (payouts["amount"].diff() == 0) & (payouts["gain"] == 0)
    false_days = []
    for row in np.flatnonzero(
        again & apart.shift(fill_value=True) & apart.shift(-1, fill_value=True)
    ):
        pair = payouts.iloc[row - 1 : row + 1]
        counted = pair["allowed"] > pair["listed"] / 2
        fell_twice = (_support(pair, pair["listed"], 0) > _LIKELY).all()
        if not counted.all():
            false_days.append(counted.idxmin())
        elif not fell_twice:
            false_days.append(pair["opening_fall"].fillna(pair["fall"]).idxmin())
    return pd.Series(0.0, pd.DatetimeIndex(false_days))


def _doubled_gains(payouts: pd.DataFrame) -> pd.Series:
    """A capital gain allowed for on top of a dividend that includes it.

    A small gain is lost in its day's noise, so a fund's gains are judged together.
    """
    extra = payouts["allowed"] - payouts["listed"]
    doubled = payouts[(payouts["gain"] > 0) & np.isclose(extra, payouts["gain"], rtol=0.05, atol=0)]
    support = _support(doubled, doubled["listed"], doubled["allowed"])
    belied = (support < 0) & (doubled["gain"] > UNMISTAKABLE * doubled["noise"])
    return doubled["listed"][~belied & (support.sum() > _CONVINCING)]


def _left_out(payouts: pd.DataFrame) -> pd.Series:
    """No allowance, or a hundredth of it, for a payout that the close does not belie."""
    listed = payouts["listed"]
    missing = (payouts["allowed"] + payouts["allowed_nearby"]).abs() < listed / 20
    return listed[missing & (listed < 1) & (_support(payouts, listed, 0) > -_LIKELY)]


def _inflated(payouts: pd.DataFrame) -> pd.Series:
    """A huge allowance while the close hardly moved, as for pence taken to be pounds."""
    allowed, listed = payouts["allowed"], payouts["listed"]
    huge = allowed > np.maximum(_SMALLEST_FALSE_PAYOUT, UNMISTAKABLE * payouts["noise"])
    # A real payout whose date is a few days out shows as a fall nearby.
    unmoved = (payouts["fall"].abs() < allowed / 4) & (payouts["largest_fall"] < allowed / 2)
    return listed.where(listed < allowed / 4, listed / 100)[
        huge & unmoved & ~payouts["heavy_trading"]
    ]
