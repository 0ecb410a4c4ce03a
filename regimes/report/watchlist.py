"""What a brief says of a watchlist."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from regimes.charts.watchlist import timeline_chart
from regimes.market.watchlist.board import LOOKBACK, Watchlist
from regimes.report.document import attachment, bullets, chart, document, element, table
from regimes.report.provenance import pinned, provenance
from regimes.words import watchlist as words
from regimes.words.figures import level

_EARLIER = "earlier.json"
_COLUMNS = (
    "Age is in bars. Volatility is the annualised 20-bar forecast. The next bar has a 1 in 100 "
    "chance of losing more than its value at risk (VaR). A week ago is as today's model reads it."
)


def watchlist_brief(
    watchlist: Watchlist,
    source: dict[str, Any],
    readings: Sequence[dict[str, Any]] = (),
    since: str | None = None,
) -> bytes:
    """`source` holds the command-line options that read the prices; `readings`, each file's own.

    `since` is where the earlier scan can still be found. The brief holds a copy in any case.
    """
    fresh, stale = words.apart(watchlist, _rows(watchlist))
    changes = words.change_rows(watchlist)
    parts = [
        element("h1", "Watchlist"),
        element("p", words.headline(watchlist), "summary"),
        *([table(changes)] if len(changes) else []),
        *(element("p", line) for line in words.comparison_lines(watchlist)),
        element("h2", "This week against last"),
        table(fresh),
        element("p", _COLUMNS, "quiet"),
        *([element("h2", words.STALE), table(stale)] if len(stale) else []),
        element("h2", "The past year"),
        chart(timeline_chart(watchlist, years=1, strip_pixels=10, share_pixels=45)),
        element("p", words.timeline_caption(watchlist), "quiet"),
        element("h2", "Data notices"),
        bullets(_notices(watchlist) or ["None."]),
        *_provenance(watchlist, source, readings, since or _EARLIER),
    ]
    return document("Regimes: watchlist", parts)


def _rows(watchlist: Watchlist) -> pd.DataFrame:
    rows = words.printed_symbol_rows(watchlist).drop(columns=["Changed", "Previous", "Notices"])
    rows.insert(
        2, "A week ago", ["" if one.current.noise else one.week_ago for one in watchlist.ranked]
    )
    earlier = [level(one.volatility_week_ago) for one in watchlist.ranked]
    rows.insert(rows.columns.get_loc("Volatility") + 1, "A week ago", earlier, True)
    return rows


def _notices(watchlist: Watchlist) -> list[str]:
    symbols_by_message = defaultdict(list)
    for one in watchlist.results:
        for notice in one.notices:
            symbols_by_message[notice.message].append(one.symbol)
    notices = [
        f"{'All' if len(symbols) == len(watchlist.results) > 1 else ', '.join(symbols)}: {message}"
        for message, symbols in symbols_by_message.items()
    ]
    return notices + [f"No reading. {line}" for line in words.failure_lines(watchlist)]


def _provenance(
    watchlist: Watchlist, source: dict[str, Any], readings: Sequence[dict[str, Any]], since: str
) -> list[str]:
    files = {one.position: one.file for one in watchlist.results}
    files |= {one.position: one.file for one in watchlist.failures}
    answers = [
        (files[position], option, value)
        for position, reading in enumerate(readings)
        for option, value in sorted(reading.items())
    ]
    answers += [
        (one.symbol, "splits", one.splits)
        for one in watchlist.results
        if one.splits != watchlist.settings.splits
    ]
    earlier = watchlist.since.data if watchlist.since else b""
    options = source | {
        "for": answers,
        "lookback": watchlist.lookback if watchlist.lookback != LOOKBACK else None,
        "since": since if earlier else None,
    }
    last_date = max(one.last_date for one in watchlist.results)
    settings = pinned(watchlist.settings, source, last_date)
    copy = [attachment(f"Save the earlier scan, as {since}", since, earlier)] if earlier else []
    return [*provenance("scan", options, settings, watchlist.digest), *copy]
