"""The parts of the Backtest page."""

from dataclasses import astuple

import streamlit as st

from regimes.charts.backtest import calibration_chart, equity_chart
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.backtesting import Backtest
from regimes.market.strategies import LONGEST_DELAY, WEIGHT_RANGE, Trading
from regimes.market.walk_forward import Schedule
from regimes.ui.market.reading import show_fit_notices
from regimes.ui.market.settings import OPTIONAL_DATE
from regimes.ui.market.source import Market
from regimes.ui.shell import lazy_tabs
from regimes.ui.widgets import IN_URL, download_csv, draw, show_table
from regimes.words import backtest as words
from regimes.words.regimes import rank_names

_DELAY_HELP = "With 1, a signal at one close trades at the next close."
_CONFIRM_HELP = "Act on a new regime only once its probability reaches this. It damps whipsaw."


def choose_backtest(market: Market) -> Backtest:
    """The controls, and their backtest. Only a change of schedule refits."""
    with st.container(horizontal=True):
        trading, schedule = _trading(market.settings.states), _schedule()
    walked = market.walked(schedule)
    show_fit_notices(walked)
    return market.cached("backtest", lambda: Backtest(walked, trading), schedule, astuple(trading))


def _trading(n_states: int) -> Trading:
    with st.popover("Weights", icon=":material/balance:"):
        st.caption("The share of capital invested in each regime.")
        weights = tuple(
            st.number_input(rank, *WEIGHT_RANGE, weight, 0.25, key=f"w{k}of{n_states}", **IN_URL)
            for k, (rank, weight) in enumerate(
                zip(rank_names(n_states), Trading().weights_for(n_states), strict=True)
            )
        )
    with st.popover("Costs and timing", icon=":material/payments:"):
        cost = st.number_input(
            "Cost a side, in basis points",
            0.0,
            1000.0,
            Trading.cost_bp,
            5.0,
            "%g",
            "cost",
            **IN_URL,
        )
        delay = st.number_input(
            "Delay, in bars",
            0,
            LONGEST_DELAY,
            Trading.delay,
            key="delay",
            help=_DELAY_HELP,
            **IN_URL,
        )
        cash = st.number_input(
            "Cash yield, % a year", -10.0, 50.0, 0.0, 0.5, "%g", "cash", **IN_URL
        )
        confirm = st.number_input(
            "Confirmation threshold, %", 0, 100, 0, 10, key="confirm", help=_CONFIRM_HELP, **IN_URL
        )
        score_from = st.date_input("Score from", key="score_from", **OPTIONAL_DATE)
    return Trading(weights, cost, delay, cash / 100, confirm / 100, score_from)


def _schedule() -> Schedule:
    with st.popover("Refitting", icon=":material/history:"):
        years = st.number_input(
            "First training window, in years",
            0.01,
            100.0,
            Schedule.train_years,
            1.0,
            "%g",
            "train",
            **IN_URL,
        )
        months = st.number_input(
            "Months between refits",
            0.25,
            120.0,
            Schedule.refit_months,
            1.0,
            "%g",
            "refit",
            **IN_URL,
        )
        hint = "Each fit sees only a window of that length, instead of all earlier rows."
        rolling = st.toggle("Rolling window", key="rolling", help=hint, **IN_URL)
    return Schedule(years, months, rolling)


def show_performance(result: Backtest) -> None:
    """The verdict, the figures and the curves."""
    try:
        verdict = result.verdict
    except ChoiceNeeded as open_question:
        raise InputError(f"{open_question.question} Choose above.") from open_question
    st.markdown(f"**{verdict}**")
    show_table(words.strategy_rows(result))
    draw(equity_chart(result), "Growth and drawdown of the regimes and of three simple rules")
    st.caption(f"{words.terms(result)} Every call comes from a model fitted to earlier bars only.")
    download_csv("Download signals", lambda: result.table, "signals.csv")


def show_records(result: Backtest) -> None:
    """Returns by year, and how the outlook fared."""
    lazy_tabs(
        "record",
        {
            "Returns by year": lambda: show_table(words.year_rows(result)),
            "The outlook's record": lambda: _outlook_record(result),
        },
    )


def _outlook_record(result: Backtest) -> None:
    picture, tables = st.columns(2, gap="large")
    with picture:
        draw(calibration_chart(result), "Forecast chances of regimes against their frequencies")
        st.caption(
            "Good: points on the dashed line, so that a 70% chance comes true 70% of the time."
        )
    with tables:
        show_table(words.breach_rows(result.record))
        st.caption("Good: breached about as often as it should be.")
        show_table(words.loss_rows(result.record))
        st.caption(
            "Good: a lower error in the 20-bar volatility forecast with the regimes than without."
        )
