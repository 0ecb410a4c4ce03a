"""What a brief says of a symbol."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from regimes.charts.history import history_chart, price_alone
from regimes.charts.risk import fan_chart
from regimes.errors import InputError
from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.detection import Detection, fit_in_hindsight
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.study import Study
from regimes.market.fit.walk_forward import Schedule, WalkForward, walk
from regimes.market.risk.ahead import RiskAhead
from regimes.market.risk.outlook import outlook
from regimes.market.risk.series import risk_series
from regimes.market.risk.week import week_on_week
from regimes.market.saved.applying import Applied
from regimes.market.settings import Settings
from regimes.market.validation.by_call import by_call
from regimes.market.validation.outside_record import help_of
from regimes.market.validation.reality import RealityCheck
from regimes.market.validation.risk_record import LimitRecord
from regimes.report.document import bullets, chart, document, element, side_by_side, table
from regimes.report.provenance import pinned, provenance
from regimes.words import borrowed, outside
from regimes.words import regimes as words
from regimes.words import risk_record as judged
from regimes.words.data import what_was_read
from regimes.words.outlook import chance_rows, flip_sentence, skill_sentence
from regimes.words.risk import basis, holding_sentence, risk_rows
from regimes.words.saved import CALLS, saved_line
from regimes.words.week import week_rows, week_sentence

_MADE_BY = {
    "hindsight": "a model fitted to the whole history",
    "as known then": "a model fitted to earlier bars only",
    "saved model": "a model that was not refitted",
}
_NO_RECORD = "The history is too short to refit on past bars only, so there is no such record."


def symbol_brief(shown: Labelling, checked: RealityCheck, source: dict[str, Any]) -> bytes:
    """The reading is that of `shown`. `source` holds the options that read the prices."""
    study, ahead = shown.study, RiskAhead(risk_series(shown.study))
    if isinstance(shown, Borrowed):
        return _borrowed_brief(shown, ahead, checked, source)
    title, view = study.prices.origin.title, outlook(shown)
    at_the_time = _as_known_then(shown)
    parts = [
        element("h1", title),
        element("p", what_was_read(study.prices), "quiet"),
        *_saved_model(shown),
        element("h2", words.reading_title(shown)),
        element("p", f"{words.headline(shown.current)}, {words.confidence(shown)}", "lead"),
        *_week(shown, at_the_time or shown, ahead),
        element("p", words.explanation(shown)),
        element("p", f"View: {shown.view}. The reading is from {_MADE_BY[shown.view]}.", "quiet"),
        element("h2", "The past year, as known then"),
        *_past_year(at_the_time),
        element("h2", "Risk and outlook"),
        *_risk(ahead, shown),
        side_by_side(
            table(chance_rows(view, shown)),
            element("p", f"{skill_sentence(view, shown)} {flip_sentence(view)}"),
        ),
        *_hindsight(shown),
        *_closing(shown, checked, source),
    ]
    return document(f"Regimes: {title}", parts)


def _borrowed_brief(
    shown: Borrowed, ahead: RiskAhead, checked: RealityCheck, source: dict[str, Any]
) -> bytes:
    prices, figures = shown.study.prices, by_call(shown)
    title = f"{prices.origin.title}, in the regimes of {borrowed.market_name(shown)}"
    parts = [
        element("h1", title),
        element("p", what_was_read(prices), "quiet"),
        element("h2", words.reading_title(shown)),
        element("p", f"{words.headline(shown.current)}, {words.confidence(shown)}", "lead"),
        *_week(shown, shown, ahead),
        element("p", borrowed.explanation(shown, figures)),
        chart(history_chart(shown, height=250)),
        element("p", borrowed.whose_calls(shown), "quiet"),
        element("h2", "After each call"),
        table(borrowed.by_call_rows(shown, figures)),
        element("p", borrowed.by_call_caption(shown), "quiet"),
        element("h2", "Risk"),
        *_risk(ahead, shown),
        *_closing(shown, checked, source),
    ]
    return document(f"Regimes: {title}", parts)


def _week(shown: Labelling, at_the_time: Labelling, ahead: RiskAhead) -> list[str]:
    week = week_on_week(shown, ahead.series)
    sentence = week_sentence(week, shown, at_the_time)
    return [element("p", sentence, "news"), table(week_rows(week, shown))]


def _closing(shown: Labelling, checked: RealityCheck, source: dict[str, Any]) -> list[str]:
    notices = [notice.message for notice in shown.notices if notice.kind != "model_drift"]
    return [
        *_outside(shown.source),
        element("p", f"Reality check: {checked.verdict} {checked.beyond_volatility}"),
        *([element("h2", "Data notices"), bullets(notices)] if notices else []),
        *_provenance(shown, source),
    ]


def _outside(shown: Labelling) -> list[str]:
    if not (helped := help_of(shown.study)):
        return []
    sentences = " ".join([outside.TYPICAL, *outside.help_sentences(shown, helped)])
    rows = table(outside.outside_rows(shown, helped))
    return [element("h2", "Outside series"), rows, element("p", sentences, "quiet")]


def _saved_model(shown: Labelling) -> list[str]:
    if not isinstance(shown, Applied):
        return []
    drift = [element("p", shown.drift.message, "news")] if shown.drift else []
    return [element("p", saved_line(shown), "quiet"), *drift]


def _as_asked(study: Study) -> Settings:
    """With the features that were chosen, even where a lack of volume ruled them out."""
    fell_back = {"no_volume", "training_volume"} & {notice.kind for notice in study.own_notices}
    return replace(study.settings, features="classic") if fell_back else study.settings


def _as_known_then(shown: Labelling) -> Labelling | None:
    if isinstance(shown, WalkForward | Applied):
        return shown
    with suppress(InputError):
        return walk(shown.study.prices, _as_asked(shown.study), Schedule())
    return None


def _past_year(calls: Labelling | None) -> list[str]:
    if calls is None:
        return [element("p", _NO_RECORD)]
    caption = CALLS if isinstance(calls, Applied) else words.AS_KNOWN
    figure = price_alone(history_chart(calls, "1Y", height=135), legend=True)
    return [chart(figure), element("p", caption, "quiet")]


def _hindsight(shown: Labelling) -> list[str]:
    prices, settings = shown.study.prices, _as_asked(shown.study)
    fitted = shown if isinstance(shown, Detection) else fit_in_hindsight(prices, settings)
    detection = Detection(fitted.study, fitted.states, 0, fitted.smoothed)  # never a model's calls
    return [
        element("h2", "In hindsight"),
        side_by_side(
            chart(price_alone(history_chart(detection, height=90), legend=False), share=0.48),
            table(words.regime_rows(detection).drop(columns="Episodes")),
        ),
        element("p", words.HINDSIGHT, "quiet"),
    ]


def _provenance(shown: Labelling, source: dict[str, Any]) -> list[str]:
    study = shown.study
    asked = replace(
        _as_asked(shown.source.study), start=study.settings.start, splits=study.settings.splits
    )
    settings = pinned(asked, source, study.prices.frame.index[-1].isoformat())
    view = (
        {"as_known_then": True} if isinstance(shown, WalkForward) and shown is shown.source else {}
    )
    return provenance("fit", source | view, settings, study.prices.digest)


def _risk(ahead: RiskAhead, shown: Labelling) -> list[str]:
    record = LimitRecord(ahead.series, len(shown.study.dates))
    fared = f"{judged.verdict(record)} {judged.traffic_light_sentence(record)}"
    return [
        side_by_side(
            chart(fan_chart(ahead, height=125), share=0.48),
            table(risk_rows(ahead)),
        ),
        element("p", holding_sentence(ahead)),
        element("p", f"{basis(ahead)} {fared}", "quiet"),
    ]
