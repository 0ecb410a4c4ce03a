"""Outside series set beside a price history, and how much of it they cover."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from regimes.data.history.outside import Extra
from regimes.data.history.prices import Prices
from regimes.errors import InputError, Notice

MOST_EXTRAS = 8


def with_extras(prices: Prices, extras: Iterable[Extra]) -> Prices:
    """Series that share a name and a use are numbered."""
    joined = list(prices.extras)
    for extra in extras:
        if len(joined) == MOST_EXTRAS:
            raise InputError(
                f"At most {MOST_EXTRAS} outside series can be used. Choose among them."
            )
        if np.isnan(extra.known_at(prices.frame.index)).all():
            first, last = extra.spacing.iso(extra.series.index[[0, -1]])
            start, end = prices.spacing.iso(prices.frame.index[[0, -1]])
            raise InputError(
                f"{extra.name} runs from {first} to {last}, and has no value for "
                f"{prices.origin.title}, which runs from {start} to {end}. Use series that overlap."
            )
        taken = {other.name for other in joined if other.use == extra.use}
        names = (f"{extra.name} {n}" if n > 1 else extra.name for n in range(1, MOST_EXTRAS + 1))
        name = next(name for name in names if name not in taken)
        joined.append(replace(extra, series=extra.series.rename(name)))
    return replace(prices, extras=tuple(joined)) if len(joined) > len(prices.extras) else prices


def where_known(prices: Prices) -> Prices:
    """Where outside series are all that a model sees, rows beyond them can have no regime."""
    if not prices.extras:
        raise InputError(
            "With the features set to none, regimes come from outside series alone. Add one "
            "(extra), or choose other features."
        )
    dates = prices.frame.index
    known = np.flatnonzero(
        np.isfinite([extra.known_at(dates) for extra in prices.extras]).any(axis=0)
    )
    if not len(known):
        raise InputError("No outside series has a value on these dates. Choose wider ones.")
    ends = dates[[max(known[0] - 1, 0), known[-1]]]  # the first return needs the close before it
    if (ends == dates[[0, -1]]).all():
        return prices
    first, last = prices.spacing.iso(ends)
    message = f"Only {first} to {last} is fitted, since no outside series has a value beyond."
    prices = prices.between(*ends)
    return replace(prices, reading_notices=(*prices.reading_notices, Notice("extra_span", message)))


def coverage_notices(prices: Prices) -> tuple[Notice, ...]:
    """For each series: where it has no value, and whether it may be used too early."""
    return tuple(notice for extra in prices.extras for notice in _about(extra, prices))


def _about(extra: Extra, prices: Prices) -> Iterator[Notice]:
    dates, spacing = prices.frame.index, prices.spacing
    known = np.flatnonzero(np.isfinite(extra.known_at(dates)))
    if not len(known):
        yield Notice("extra_missing", f"{extra.name} has no value on these dates, and is not used.")
        return
    first, last = spacing.iso(dates[known[[0, -1]]])
    gaps = []
    if known[0] > 5:
        gaps.append(f"before {first}")
    if holes := int(np.ptp(known)) + 1 - len(known):
        gaps.append(f"on {spacing.count(holes)} of gaps")
    if known[-1] < len(dates) - 1:
        gaps.append(f"after {last}, so the latest reading is made without it")
    if gaps:
        yield Notice("extra_missing", f"{extra.name} has no value {', or '.join(gaps)}.")
    if extra.cautious_lag and not extra.days_late:
        yield Notice(
            "extra_lag",
            f"{extra.name} counts as known on its own dates. If it is published later, that looks "
            f"ahead: a cautious lag would be {extra.cautious_lag} days.",
        )
