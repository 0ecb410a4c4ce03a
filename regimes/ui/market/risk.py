"""The risk ahead, and the record of such forecasts."""

import streamlit as st

from regimes.market.fit.labelling import Labelling
from regimes.market.risk.ahead import risk_ahead
from regimes.market.trading.backtest import Backtest
from regimes.ui.widgets import show_table
from regimes.words import risk as words


def show_risk(labelling: Labelling) -> None:
    """What follows the last bar."""
    show_table(words.risk_rows(risk_ahead(labelling), labelling))
    st.caption(
        "Value at risk is the loss not exceeded with that probability. Expected shortfall is "
        "the mean loss when it is. The Backtest page shows how such forecasts fared."
    )


def show_risk_record(result: Backtest) -> None:
    """How the forecasts fared."""
    show_table(words.breach_rows(result.record.risk))
    st.caption("Good: breached about as often as it should be.")
    show_table(words.loss_rows(result.record.risk))
    st.caption(
        "Good: a lower error in the 20-bar volatility forecast with the regimes than without."
    )
