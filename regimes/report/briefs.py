"""What a brief says of a symbol, and of a watchlist."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from regimes import __version__
from regimes.charts.history import history_chart
from regimes.charts.risk import fan_chart
from regimes.charts.watchlist import timeline_chart
from regimes.market.fit.detection import Detection
from regimes.market.risk.ahead import RiskAhead
from regimes.market.risk.outlook import outlook
from regimes.market.risk.series import risk_series
from regimes.market.settings import Settings
from regimes.market.validation.reality import RealityCheck
from regimes.market.validation.risk_record import LimitRecord
from regimes.market.watchlist import LOOKBACK, Watchlist
from regimes.report.document import bullets, chart, document, element, side_by_side, table
from regimes.words import regimes as words
from regimes.words import risk_record as judged
from regimes.words.command import command_line
from regimes.words.data import what_was_read
from regimes.words.outlook import chance_rows, flip_sentence, skill_sentence
from regimes.words.risk import basis, holding_sentence, risk_rows
from regimes.words.watchlist import headline, printed_symbol_rows, timeline_caption

_TIMELINE_YEARS = 3
_COLUMNS = (
    "Age is in bars. Volatility is the annualised 20-bar forecast. The next bar has a 1 in 100 "
    "chance of losing more than its value at risk (VaR)."
)


def symbol_brief(detection: Detection, checked: RealityCheck, source: dict[str, Any]) -> bytes:
    """`source` holds the command-line options that read the prices."""
    study, view = detection.study, outlook(detection)
    title = study.prices.origin.title
    parts = [
        element("h1", title),
        element("p", what_was_read(study.prices), "quiet"),
        element("h2", words.reading_title(detection)),
        element("p", f"{words.headline(detection.current)}, {words.confidence(detection)}", "lead"),
        element("p", words.explanation(detection)),
        chart(history_chart(detection, height=250)),
        element("p", words.HINDSIGHT, "quiet"),
        element("h2", "The regimes, while they lasted"),
        table(words.regime_rows(detection)),
        element("h2", "Outlook and risk"),
        side_by_side(
            table(chance_rows(view, detection)),
            element("p", f"{skill_sentence(view, detection)} {flip_sentence(view)}"),
        ),
        *_risk(detection),
        element("h2", "Reality check"),
        element("p", f"{checked.verdict} {checked.beyond_volatility}"),
        element("h2", "Data notices"),
        bullets([notice.message for notice in detection.notices] or ["None."]),
        *_provenance("fit", source, study.settings, study.prices.digest),
    ]
    return document(f"Regimes: {title}", parts)


def _risk(detection: Detection) -> list[str]:
    ahead = RiskAhead(risk_series(detection.study))
    record = LimitRecord(ahead.series, len(detection.dates))
    fared = f"{judged.verdict(record)} {judged.traffic_light_sentence(record)}"
    return [
        side_by_side(
            chart(fan_chart(ahead, height=165), share=0.48),
            table(risk_rows(ahead)) + element("p", holding_sentence(ahead)),
        ),
        element("p", f"{basis(ahead)} {fared}", "quiet"),
    ]


def watchlist_brief(
    watchlist: Watchlist, source: dict[str, Any], readings: Sequence[dict[str, Any]] = ()
) -> bytes:
    """`source` holds the command-line options that read the prices; `readings`, each file's."""
    if readings and all(reading == readings[0] for reading in readings):
        source, readings = source | readings[0], ()
    symbols_by_message = defaultdict(list)
    for one in watchlist.results:
        for notice in one.notices:
            symbols_by_message[notice.message].append(one.symbol)
    notices = [
        f"{'All' if len(symbols) == len(watchlist.results) > 1 else ', '.join(symbols)}: {message}"
        for message, symbols in symbols_by_message.items()
    ]
    notices += [f"{one.symbol} has no reading. {one.error}" for one in watchlist.failures]
    lookback = {"lookback": watchlist.lookback} if watchlist.lookback != LOOKBACK else {}
    timeline = timeline_chart(watchlist, _TIMELINE_YEARS, strip_pixels=12)
    parts = [
        element("h1", "Watchlist"),
        element("p", headline(watchlist), "lead"),
        table(printed_symbol_rows(watchlist).drop(columns="Notices")),
        element("p", _COLUMNS, "quiet"),
        chart(timeline),
        element("p", timeline_caption(watchlist), "quiet"),
        element("h2", "Data notices"),
        bullets(notices or ["None."]),
        *_provenance("scan", source | lookback, watchlist.settings, watchlist.digest),
        *_exceptions(watchlist, source, readings),
    ]
    return document("Regimes: watchlist", parts)


def _exceptions(
    watchlist: Watchlist, source: dict[str, Any], readings: Sequence[dict[str, Any]]
) -> list[str]:
    """`scan` takes one set of options for all, so a symbol with its own needs its own command."""
    parts = []
    for one in watchlist.results:
        reading = readings[one.position] if readings else {}
        if not reading and one.splits == watchlist.settings.splits:
            continue
        own: dict[str, Any] = {"ticker" if source.get("ticker") else "sample": one.symbol}
        if files := source.get("source"):
            own = source | {"source": files[one.position], "symbol": one.symbol_in_file} | reading
        command = command_line("fit", own | watchlist.settings.changes | {"splits": one.splits})
        parts.append(f"<p>{element('code', command)}</p>")
    lead = "These symbols have options of their own, which that command lacks:"
    return [element("p", lead, "quiet"), *parts] if parts else []


def _provenance(command: str, source: dict[str, Any], settings: Settings, digest: str) -> list[str]:
    chosen = ", ".join(
        f"{name.replace('_', ' ')} {value}"
        for name, value in asdict(settings).items()
        if value is not None
    )
    return [
        element("h2", "To reproduce"),
        element("p", f"Regimes {__version__}; {chosen}. SHA-256 of the data: {digest}", "quiet"),
        f"<p>{element('code', command_line(command, source | settings.changes))}</p>",
    ]
