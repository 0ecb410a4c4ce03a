"""The tabs and downloads beneath the chart. Each tab computes only while it is open."""

from typing import Any

import streamlit as st

from regimes.charts.period import period_around
from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.description import episodes
from regimes.market.fit.labelling import Labelling
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.risk.outlook import outlook
from regimes.market.trading.backtest import table_on_view
from regimes.market.validation.reality import RealityCheck, check_borrowed, reality_check
from regimes.report.briefs import symbol_brief
from regimes.ui import address
from regimes.ui.market.risk import show_risk
from regimes.ui.market.saved import download_model
from regimes.ui.market.series_tables import show_by_call
from regimes.ui.market.source import Market
from regimes.ui.shell import lazy_tabs
from regimes.ui.widgets import download_brief, download_csv, show_frame, show_table
from regimes.words.borrowed import market_name
from regimes.words.outlook import chance_rows, flip_sentence, skill_sentence
from regimes.words.regimes import followed_rows, regime_rows

_MOST_EPISODES = 5000


def show_details(market: Market, labelling: Labelling) -> None:
    """Everything beneath the chart."""
    lazy_tabs(
        "detail",
        {
            "Regimes": lambda: _regimes(market, labelling),
            "Outlook": lambda: _outlook(market, labelling),
            "What followed": lambda: _followed(market),
            "Episodes": lambda: _episodes(labelling),
        },
    )
    with st.container(horizontal=True):
        name = f"regimes-{labelling.view.replace(' ', '-')}.csv"
        download_csv("Download table", lambda: table_on_view(labelling), name)
        if not (market.lender or market.prices.extras):  # a saved model holds no other series
            download_model(market.detection())
        download_brief(lambda: symbol_brief(labelling, _checked(market, labelling), market.source))


def _checked(market: Market, labelling: Labelling) -> RealityCheck:
    """For a download, which is built outside the page's run and its memory."""
    if isinstance(labelling, Borrowed):
        return check_borrowed(labelling)
    return reality_check(market.prices, market.settings)


def _regimes(market: Market, labelling: Labelling) -> None:
    if isinstance(labelling, Borrowed):
        show_by_call(market, labelling)
        return
    show_table(regime_rows(market.detection()))
    st.caption(
        "What each regime was like while it lasted, in hindsight. These returns are no forecast: "
        "see “What followed”."
    )


def _outlook(market: Market, labelling: Labelling) -> None:
    show_risk(market)
    if isinstance(labelling, Borrowed):
        st.markdown(f"**The next calls on {market_name(labelling)}**")
    labelling = labelling.source
    view = outlook(labelling)
    chances, flips = st.columns([3, 2], gap="large")
    with chances:
        show_table(chance_rows(view, labelling))
    with flips:
        st.markdown(f"{skill_sentence(view, labelling)} {flip_sentence(view)}")


def _followed(market: Market) -> None:
    walked = market.walked()
    show_table(followed_rows(market.followed()))
    st.caption(
        f"The mean over the {walked.study.spacing.count(FORECAST_BARS)} after each call, as it was "
        "made at the time. In brackets, 95% intervals that allow for overlap. Volatility is "
        "annualised."
    )


def _episodes(labelling: Labelling) -> None:
    table, spacing = episodes(labelling), labelling.study.spacing
    moment = "YYYY-MM-DD HH:mm" if spacing.intraday else "YYYY-MM-DD"
    columns: dict[str, Any] = {
        "start": st.column_config.DatetimeColumn("Start", format=moment),
        "end": st.column_config.DatetimeColumn("End", format=moment),
        "length": st.column_config.NumberColumn(f"Length, {spacing.unit}s"),
        "price_change": st.column_config.NumberColumn("Price change", format="percent"),
    }

    def show() -> None:
        episode = table.iloc[st.session_state["episode"].row]
        period = period_around(labelling.dates, episode["start"], episode["end"], spacing.intraday)
        address.change({"range": period})

    columns["regime"] = st.column_config.ButtonColumn(
        "Regime", type="tertiary", alignment="left", on_click=show, key="episode"
    )
    show_frame(table[:_MOST_EPISODES], column_config=columns, hide_index=True)
    st.caption("Click an episode's name to show it on the chart.")
    if len(table) > _MOST_EPISODES:
        st.caption(f"The latest {_MOST_EPISODES:,} of {len(table):,}. The download has them all.")
    download_csv("Download episodes", lambda: table, "episodes.csv")
