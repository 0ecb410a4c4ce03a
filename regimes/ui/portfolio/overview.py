"""The top of the Portfolio page: the headline, the reading and the risk."""

import streamlit as st

from regimes.charts.style import GREY, state_colours
from regimes.market.portfolio.portfolio import Portfolio
from regimes.ui.market.notices import show_jump_controls
from regimes.ui.portfolio.source import Chosen
from regimes.ui.widgets import lead, note, show_table
from regimes.words import regimes
from regimes.words import risk_record as judged
from regimes.words.portfolio import by_regime, overview
from regimes.words.risk import risk_rows

_IN_VIEW, _MOST_QUESTIONS = 3, 10
_WARNING = ":orange[:material/warning:]"


def show_overview(chosen: Chosen) -> None:
    """Everything above the tabs."""
    result = chosen.result
    with st.container(key="what_was_read"):
        st.text(overview.introduction(result))
    _notices(result)
    lead(by_regime.diversification(result))
    walked, now = result.walked, result.walked.current
    reading, risk = st.columns(2, border=True)
    with reading.container(gap="xsmall"):
        st.caption(regimes.reading_title(walked))
        colour = GREY if now.noise else state_colours(len(walked.states.names))[now.state]
        dot = f':color[●]{{foreground="{colour}"}}'
        st.header(
            f"{dot} {regimes.headline(now)} &nbsp;:small[{overview.confidence(result)}]",
            anchor=False,
        )
        if caveat := overview.caveat(result):
            note(caveat, _WARNING)
        st.markdown(overview.duration(result))
        st.markdown(overview.loss_sentence(result))
    with risk.container(gap="xsmall"):
        show_table(risk_rows(result.ahead))
        st.caption(judged.verdict(result.backtest.risk_record))


def _notices(result: Portfolio) -> None:
    notices = sorted(result.notices, key=lambda notice: notice.kind != "possible_split")
    with st.container(gap="xsmall"):
        for notice in notices[:_IN_VIEW]:
            note(notice.message, _WARNING)
        if rest := notices[_IN_VIEW:]:
            with st.expander(f"{len(rest)} more about the data", type="compact"):
                for notice in rest:
                    note(notice.message, _WARNING)
        held = result.book.prices
        asked = [s for s, one in held.items() if s in result.panel.open_jumps or one.answers.text]
        for symbol in asked[:_MOST_QUESTIONS]:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(symbol)
                show_jump_controls(result.panel.prices[symbol], held[symbol].digest)
