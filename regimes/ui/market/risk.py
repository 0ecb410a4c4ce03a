"""The risk ahead, and the record of such forecasts."""

import streamlit as st

from regimes.charts.risk import breach_chart, fan_chart
from regimes.market.risk.ahead import RiskAhead
from regimes.market.risk.series import risk_series
from regimes.market.validation.risk_record import RiskRecord
from regimes.ui import controls
from regimes.ui.market.source import Market
from regimes.ui.widgets import download_csv, draw, show_table
from regimes.words import risk as words
from regimes.words import risk_record as judged

_OUTCOME_ICONS = {
    True: ":green[:material/check_circle:]",
    False: ":red[:material/cancel:]",
    None: ":gray[:material/help:]",
}
_ZONE_COLOURS = {"green": "green", "yellow": "orange", "red": "red"}


def show_risk(market: Market) -> None:
    """The fan chart, and what a holding could lose."""
    ahead = market.cached("risk", lambda: RiskAhead(risk_series(market.detection().study)))
    picture, figures = st.columns([3, 2], gap="large")
    with picture:
        draw(fan_chart(ahead), "Recent prices, and the range of prices for the next 20 bars")
        st.caption(
            f"{words.basis(ahead)} It does not use the regimes: the Backtest page shows what they "
            "would add, and how such forecasts fared."
        )
    with figures:
        holding = controls.number(
            "Holding, in any currency", "holding", words.HOLDING, (1, 10**15), step=10_000
        )
        st.markdown(words.holding_sentence(ahead, holding))
        show_table(words.risk_rows(ahead))
        st.caption(words.DEFINITIONS)


def show_risk_record(record: RiskRecord) -> None:
    """Losses against their limits, and the tests of those limits."""
    st.markdown(f"{_OUTCOME_ICONS[judged.passed(record)]} **{judged.verdict(record)}**")
    draw(breach_chart(record), "Each bar's loss against its value at risk, with breaches marked")
    tests, others = st.columns(2, gap="large")
    with tests:
        show_table(judged.breach_rows(record))
        st.caption(judged.TESTS)
    with others:
        colour = _ZONE_COLOURS[record.traffic_light.zone] if record.traffic_light else "gray"
        st.markdown(f":{colour}[●] {judged.traffic_light_sentence(record)}")
        st.markdown(f"{judged.shortfall_sentence(record)} {judged.month_sentence(record)}")
        show_table(judged.loss_rows(record))
        st.markdown(judged.volatility_sentence(record))
    download_csv("Download losses and limits", record.losses.reset_index, "risk.csv")
