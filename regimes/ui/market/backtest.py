"""The parts of the Backtest page."""

from dataclasses import astuple

import streamlit as st

from regimes.charts.backtest import calibration_chart, equity_chart, year_chart
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.ladder import regime_names
from regimes.market.fit.walk_forward import Schedule
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.strategies import LONGEST_DELAY, WEIGHT_RANGE, Trading
from regimes.ui import address, controls
from regimes.ui.market.notices import show_fit_notices
from regimes.ui.market.risk import show_risk_record
from regimes.ui.market.series_tables import show_by_call, show_outside
from regimes.ui.market.source import Market
from regimes.ui.shell import lazy_tabs
from regimes.ui.widgets import download_csv, draw, show_table
from regimes.words import backtest as words
from regimes.words.borrowed import whose_calls
from regimes.words.outlook import calibration_sentence

_FIXED_HELP = "Otherwise the weight follows the regimes' probabilities, in a few steps a year."
_DELAY_HELP = "With 1, a signal at one close trades at the next close."
_CONFIRM_HELP = "Act on a new regime only once its probability reaches this. It damps whipsaw."


def choose_backtest(market: Market) -> Backtest:
    """The controls, and their backtest. Only a change of schedule refits."""
    with st.container(horizontal=True):
        with st.popover("Weights", icon=":material/balance:"):
            weights = _weights(market.settings.states)
        trading, schedule = choose_trading(weights), choose_schedule()
    walked = market.walked(schedule)
    show_fit_notices(walked)
    if isinstance(walked, Borrowed):
        st.caption(whose_calls(walked))
    return market.cached("backtest", lambda: Backtest(walked, trading), schedule, astuple(trading))


def choose_trading(weights: tuple[float, ...] | None) -> Trading:
    """The costs and the timing."""
    with st.popover("Costs and timing", icon=":material/payments:"):
        cost = controls.number(
            "Cost a side, in basis points", "cost", Trading.cost_bp, (0.0, 1000.0), step=5.0
        )
        delay = controls.number(
            "Delay, in bars", "delay", Trading.delay, (0, LONGEST_DELAY), help=_DELAY_HELP
        )
        cash = controls.number("Cash yield, % a year", "cash", 0.0, (-10.0, 50.0), step=0.5)
        confirm = controls.number(
            "Confirmation threshold, %", "confirm", 0, (0, 100), step=10, help=_CONFIRM_HELP
        )
        score_from = controls.optional_date("Score from", "score_from")
    return Trading(weights, cost, delay, cash / 100, confirm / 100, score_from)


def _weights(n_states: int) -> tuple[float, ...] | None:
    keys = [f"w{k}of{n_states}" for k in range(n_states)]
    linked = any(key in address.current() for key in keys)
    if not controls.toggle("Hold a set weight in each regime", "fixed", linked, help=_FIXED_HELP):
        return None
    defaults = [1.0] * (n_states - 1) + [0.0]
    return tuple(
        controls.number(name, key, weight, WEIGHT_RANGE, step=0.25)
        for name, key, weight in zip(regime_names(n_states), keys, defaults, strict=True)
    )


def choose_schedule() -> Schedule:
    """When to refit."""
    with st.popover("Refitting", icon=":material/history:"):
        years = controls.number(
            "First training window, in years",
            "train",
            Schedule.train_years,
            (0.01, 100.0),
            step=1.0,
        )
        months = controls.number(
            "Months between refits", "refit", Schedule.refit_months, (0.25, 120.0), step=1.0
        )
        hint = "Each fit sees only a window of that length, instead of all earlier rows."
        rolling = controls.toggle("Rolling window", "rolling", help=hint)
    return Schedule(years, months, rolling)


def show_strategies(result: Backtest, description: str) -> None:
    """The verdict, the figures and the curves. `description` is the chart's."""
    try:
        verdict = result.verdict
    except ChoiceNeeded as open_question:
        raise InputError(
            "Performance depends on whether each open jump was a split. Choose above."
        ) from open_question
    st.markdown(f"**{verdict}**")
    show_table(words.strategy_rows(result))
    draw(equity_chart(result), description)


def show_performance(result: Backtest) -> None:
    """How the regimes traded, beside the simple rules."""
    show_strategies(result, "Growth and drawdown of the regimes and of four simple rules")
    st.caption(words.terms(result))
    download_csv("Download signals", lambda: result.table, "signals.csv")


def show_records(market: Market, result: Backtest) -> None:
    """How the risk forecasts and the outlook fared, and returns by year."""
    if isinstance(result.walked, Borrowed):
        show_by_call(market, result.walked)
    show_outside(market, result.walked)
    lazy_tabs(
        "record",
        {
            "Value at risk": lambda: show_risk_record(result.risk_record),
            "Returns by year": lambda: draw(year_chart(result), "Each rule's return by year"),
            "The outlook's record": lambda: _outlook_record(result),
        },
    )


def _outlook_record(result: Backtest) -> None:
    draw(calibration_chart(result), "Forecast chances of regimes against their frequencies")
    st.caption(calibration_sentence(result.record.calibration))
