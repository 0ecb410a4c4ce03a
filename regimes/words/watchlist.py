"""Words about a scanned list."""

from collections.abc import Callable, Sequence
from itertools import groupby

import pandas as pd

from regimes.errors import InputError
from regimes.market.fit.labelling import NO_CLEAR_REGIMES
from regimes.market.risk.chances import CHANGE_BARS
from regimes.market.watchlist.board import Watchlist
from regimes.market.watchlist.differences import Reason
from regimes.market.watchlist.symbols import Failure, Scanned
from regimes.words.data import notice_label
from regimes.words.figures import chance, counted, level
from regimes.words.regimes import headline as regime_headline
from regimes.words.risk import loss

MOST_STRIPS = 100
VALUE_AT_RISK = "VaR 99%"
CHANGE_CHANCE = f"Ends in {CHANGE_BARS} bars"
STALE = "Stale: these end well before the rest, and are not counted"
_MOST_NAMES, _MOST_MESSAGES = 12, 3


def headline(watchlist: Watchlist) -> str:
    """How many symbols changed regime, and how many are turbulent. It quotes no file."""
    fresh = [one for one in watchlist.results if not watchlist.is_stale(one)]
    changed, date = sum(map(watchlist.changed, fresh)), _spoken(watchlist.date)
    old = all(any(notice.kind == "stale" for notice in one.notices) for one in fresh)
    bars = "bar" if watchlist.lookback == 1 else f"{watchlist.lookback} bars"
    when = f"in the {bars} up to then" if old else f"in the last {bars}"
    if watchlist.since:
        when = f"since the scan of {_spoken(watchlist.since.date)}"
    clear = [one for one in fresh if not one.current.noise]
    worst = sum(one.current.state == watchlist.settings.states - 1 for one in clear)
    sentences = [
        f"{changed:,} of {counted(len(fresh), 'symbol')} changed regime {when}."
        if not watchlist.since or watchlist.since.readings
        else "There is no earlier reading to compare with.",
        f"{worst:,} {'is' if worst == 1 else 'are'} turbulent.",
    ]
    if not clear:
        sentences = [f"{NO_CLEAR_REGIMES} in {counted(len(fresh), 'symbol')}."]
    elif unclear := len(fresh) - len(clear):
        sentences.append(f"{unclear:,} {'has' if unclear == 1 else 'have'} no clear regimes.")
    if old:
        sentences.insert(0, f"These prices end on {date}, not today.")
    if stale := len(watchlist.results) - len(fresh):
        differing = len(watchlist.changes) - changed
        but = f", though {differing:,} changed" if differing else ""
        sentences.append(f"{stale:,} more {'is' if stale == 1 else 'are'} stale{but}.")
    return " ".join(sentences)


def change_rows(watchlist: Watchlist) -> pd.DataFrame:
    """A row for each symbol that has changed: from what, to what, and when or why."""
    rows = [
        (one.symbol, watchlist.previous(one), one.current.name, _why(watchlist, one))
        for one in watchlist.changes
    ]
    return pd.DataFrame(rows, columns=["Symbol", "Was", "Now", "Why" if watchlist.since else "On"])


def _why(watchlist: Watchlist, one: Scanned) -> str:
    if not watchlist.since:
        return _spoken(one.current.since)
    found = watchlist.differences[one.symbol]
    date = _spoken(found.published.date)
    if Reason.OLDER_PRICES in found.reasons:
        return f"Older prices: these end on {_spoken(one.last_date)}, before the {date} reading."
    causes = {
        Reason.REVISED_PRICES: "revised prices",
        Reason.SETTINGS: f"other settings ({', '.join(found.settings).replace('_', ' ')})",
        Reason.REFIT: "a refit",
    }
    sentences = []
    if rewrote := " and ".join(causes[reason] for reason in found.reasons if reason in causes):
        call = f"reads as {found.restated}" if found.restated else "comes before the first call"
        sentences.append(f"{rewrote.capitalize()}: {date} now {call}.")
    if Reason.NEW_PRICES in found.reasons:
        sentences.append(f"New prices: {one.current.name} since {_spoken(one.current.since)}.")
    return " ".join(sentences)


def comparison_lines(watchlist: Watchlist) -> list[str]:
    """What else differs from the earlier scan. They quote symbols."""
    if not watchlist.since or not watchlist.since.readings:
        return []
    failed = [one.symbol for one in watchlist.held_over]
    compared = [
        (one, watchlist.differences[one.symbol].published)
        for one in watchlist.results
        if one.symbol in watchlist.differences
    ]
    groups = {
        "New in the list": watchlist.added,
        "Gone from the list": sorted({*watchlist.removed} - {*failed}),
        "Read then, but not now": failed,
        "Earlier prices were revised": [one.symbol for one in watchlist.results if one.revised],
        "No new prices": [one.symbol for one, then in compared if one.current.date == then.date],
        "Older prices than then": [
            one.symbol for one, then in compared if one.ends_before(then.date)
        ],
        "Regimes no longer clear": [
            one.symbol for one, then in compared if one.current.noise and not then.noise
        ],
    }
    lines = [f"{label}: {_listed(symbols)}." for label, symbols in groups.items() if symbols]
    differences = watchlist.differences.values()
    if settings := sorted({name for found in differences for name in found.settings}):
        lines.append(f"Other settings than then: {', '.join(settings).replace('_', ' ')}.")
    if any(found.published.settings is None for found in differences):
        lines.append(
            "The earlier scan is from Regimes 0.1.0, which fitted and named its regimes otherwise "
            "and recorded no settings. They are compared by rank, from the calmest."
        )
    return lines


def failures_by_source(watchlist: Watchlist) -> list[list[Failure]]:
    """Those of each file or ticker."""
    return [list(group) for _, group in groupby(watchlist.failures, lambda one: one.position)]


def failure_line(failures: Sequence[Failure], spell: Callable[[InputError], str] = str) -> str:
    """Why one file or ticker lacks readings. It names the source once."""
    first = failures[0]
    source = first.file or first.symbol
    own_name = source.rpartition("/")[2]
    symbols_by_message: dict[str, list[str]] = {}
    for one in failures:
        symbols_by_message.setdefault(spell(one.error), []).append(one.symbol)
    if len(failures) == 1 and first.symbol != first.symbol_in_file:
        (message,) = symbols_by_message
        if message.startswith(own_name):
            return source + message.removeprefix(own_name)
        return message if first.file and f"{source}:" in message else f"{source}: {message}"
    parts = [
        f"{_listed(symbols)}: {message.replace(own_name, 'the file')}"
        for message, symbols in symbols_by_message.items()
    ]
    more = len(failures) - sum(map(len, list(symbols_by_message.values())[:_MOST_MESSAGES]))
    rest = f" {counted(more, 'more symbol')} failed too." if more else ""
    return f"In {source}, {' '.join(parts[:_MOST_MESSAGES])}{rest}"


def failure_lines(watchlist: Watchlist, spell: Callable[[InputError], str] = str) -> list[str]:
    """A line for each file or ticker that lacks readings."""
    return [failure_line(failures, spell) for failures in failures_by_source(watchlist)]


def _listed(symbols: Sequence[str]) -> str:
    more = len(symbols) - _MOST_NAMES
    return ", ".join(symbols[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _spoken(date: str | None) -> str:
    return str(date).replace("T", " ")


def timeline_caption(watchlist: Watchlist) -> str:
    """What the timeline's colours knew, and which symbols it shows."""
    caption = (
        "Each date shows the call at its close: it uses no later bar, though each symbol's model "
        "is fitted to its whole history."
    )
    if any(one.current.noise for one in watchlist.results):
        caption += " The turbulent share leaves out symbols with no clear regimes."
    if len(watchlist.results) > MOST_STRIPS:
        caption += f" The first {MOST_STRIPS} symbols have a strip."
    return caption


def symbol_rows(watchlist: Watchlist) -> pd.DataFrame:
    """Named columns that stay numbers, so that they sort. Noise has no figures about a regime."""
    table, noise = watchlist.table, [one.current.noise for one in watchlist.ranked]
    table["age"] = table["age"].astype("Int64")
    table.loc[noise, ["probability", "age", "previous_regime", "change_chance"]] = None
    return pd.DataFrame(
        {
            "Symbol": table["symbol"],
            "Changed": table["changed"].map({True: "yes", False: ""}),
            "Regime": [
                regime_headline(one.current)
                + (", if the jump is real" if one.current.open_jump else "")
                for one in watchlist.ranked
            ],
            "Probability": table["probability"],
            "Age": table["age"],
            "Previous": table["previous_regime"].fillna(""),
            CHANGE_CHANCE: table["change_chance"],
            "Volatility": table["volatility_forecast"],
            VALUE_AT_RISK: table["var_99"],
            "Last bar": table["date"].str.replace("T", " "),
            "Notices": [", ".join(map(notice_label, kinds.split())) for kinds in table["notices"]],
        }
    )


def printed_symbol_rows(watchlist: Watchlist) -> pd.DataFrame:
    """`symbol_rows` as text."""
    rows = symbol_rows(watchlist)
    for name, spell in {"Probability": chance, "Age": "{:d}".format, CHANGE_CHANCE: chance}.items():
        rows[name] = ["" if pd.isna(value) else spell(value) for value in rows[name]]
    rows["Volatility"] = rows["Volatility"].map(level)
    rows[VALUE_AT_RISK] = rows[VALUE_AT_RISK].map(loss)
    return rows


def apart(watchlist: Watchlist, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows in the order of `ranked`: those that are up to date, and the stale ones."""
    fresh = sum(not watchlist.is_stale(one) for one in watchlist.results)
    return rows[:fresh], rows[fresh:]


def printed_scan(watchlist: Watchlist) -> list[str | pd.DataFrame]:
    """Everything but the failures, as sentences and tables."""
    fresh, stale = apart(watchlist, printed_symbol_rows(watchlist))
    changes = [
        f"{symbol}: {was} to {now}. {why}"
        for symbol, was, now, why in change_rows(watchlist).itertuples(index=False)
        if watchlist.since
    ]
    news = "\n".join([headline(watchlist), *changes, *comparison_lines(watchlist)])
    return [news, fresh, *([f"{STALE}.", stale] if len(stale) else [])]
