"""The top of the Regimes page: the reading, the verdict and the chart."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regimes.charts.history import history_chart, price_chart, spans_widely
from regimes.charts.period import ALL, period_between, period_choices, period_label
from regimes.charts.style import GREY, state_colours
from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.saved.applying import Applied
from regimes.market.validation.track_record import held_up, revisions
from regimes.ui import address, controls
from regimes.ui.market.notices import show_fit_notices
from regimes.ui.market.saved import introduce_model
from regimes.ui.market.series_tables import after_each_call, show_outside
from regimes.ui.market.source import Market
from regimes.ui.shell import explained
from regimes.ui.widgets import draw, draw_draggable
from regimes.words import borrowed
from regimes.words import regimes as words
from regimes.words.saved import CALLS


@dataclass(frozen=True)
class Layout:
    """Places that are filled out of order, so that the chart waits for nothing."""

    reading: DeltaGenerator
    verdict: DeltaGenerator
    toolbar: DeltaGenerator


def choose_labelling(market: Market) -> tuple[Layout, Labelling]:
    """Hindsight, or the calls as they were known then."""
    detection = market.walked() if market.lender else _fit_behind_preview(market)
    if isinstance(detection, Applied):
        introduce_model(detection)
    reading, trust = st.columns(2, border=True)
    trust.caption("What it has meant, and how far to trust it")
    layout = Layout(
        reading,
        trust.empty(),
        st.container(horizontal=True, vertical_alignment="center", gap="medium"),
    )
    if market.saved or market.lender:  # their calls are only ever those known then
        return layout, detection
    with layout.toolbar:
        views = ("Hindsight", "As known then")
        view = controls.segments("Labels", "view", views, "Hindsight", label_visibility="collapsed")
    if view != "Hindsight":
        with explained():
            return layout, market.walked()
    return layout, detection


def _fit_behind_preview(market: Market) -> Detection:
    """While the engine compiles, the user sees the prices and the browser loads its chart code."""
    preview = st.empty()
    if not market.settings.family.search().is_compiled():
        with preview:
            draw(price_chart(market.dated()), "The price, until its regimes are fitted")
    try:
        return market.detection()
    finally:
        preview.empty()


def show_reading(layout: Layout, market: Market, labelling: Labelling) -> None:
    """The regime of the last bar, and why."""
    now = labelling.current
    colour = GREY if now.noise else state_colours(len(labelling.states.names))[now.state]
    with layout.reading.container(gap="xxsmall"):
        st.caption(words.reading_title(labelling))
        dot = f':color[●]{{foreground="{colour}"}}'
        st.header(
            f"{dot} {words.headline(now)} &nbsp;:small[{words.confidence(labelling)}]", anchor=False
        )
        if isinstance(labelling, Borrowed):
            st.markdown(borrowed.explanation(labelling, after_each_call(market, labelling)))
        else:
            st.markdown(words.explanation(labelling))


def show_chart(layout: Layout, market: Market, labelling: Labelling) -> None:
    """The chart with its switches, and a line on what its colours knew."""
    intraday = labelling.study.spacing.intraday
    with layout.toolbar:
        periods = period_choices(intraday, address.current().get("range"))
        period = controls.segments(
            "Range", "range", periods, ALL, format_func=period_label, label_visibility="collapsed"
        )
        wide = spans_widely(labelling.study.prices.traded.adjusted_price)
        log_scale = controls.toggle("Log scale", "log", wide)
    draw_draggable(
        history_chart(labelling, period, log_scale),
        "The price coloured by regime, with volume and regime probabilities beneath",
        lambda ends: address.change({"range": period_between(ends, intraday)}),
    )
    if market.saved:  # its notices are above
        st.caption(CALLS)
        return
    if isinstance(labelling, Borrowed):
        st.caption(borrowed.whose_calls(labelling))
    elif isinstance(labelling, WalkForward):
        record = words.revision_sentence(revisions(labelling, market.detection()), labelling)
        st.caption(f"{words.AS_KNOWN} {record}")
    else:
        st.caption(words.HINDSIGHT)
    show_fit_notices(labelling)
    show_outside(market, labelling)


def show_verdict(layout: Layout, market: Market, labelling: Labelling) -> None:
    """The calls' record and the reality check, beside the reading."""
    with layout.verdict.container(gap="xsmall"), explained():
        calls = market.calls_on_record(labelling)
        if not labelling.current.noise:
            hindsight = market.modelled.detection()
            record = held_up(calls.source, hindsight, labelling.current.probability)
            sentences = [words.held_up_sentence(record, calls)]
            if isinstance(calls, WalkForward):
                sentences.insert(0, f"**{words.meaning_sentence(market.followed(), labelling)}**")
            st.markdown(" ".join(sentences))
        checked = market.checked()
        icon = ":green[:material/check_circle:]" if checked.passed else ":red[:material/cancel:]"
        st.markdown(f"{icon} {checked.verdict}")
