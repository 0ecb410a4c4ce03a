"""The table under study: where it comes from, its target and columns, and its folds."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import streamlit as st

from regimes.learn.prepare.cells import numbers_in
from regimes.learn.prepare.chronology import ROW_ORDER
from regimes.learn.prepare.columns import Flaw
from regimes.learn.prepare.survey import Survey, survey
from regimes.learn.prepare.table_task import Choices, TableTask, prepare
from regimes.learn.prepare.target import is_continuous, likely_target
from regimes.learn.samples import SAMPLE_NAMES, sample_table
from regimes.learn.wording import counted
from regimes.market.as_table import DATE, HORIZON, RegimeTable, described, forecast
from regimes.ui import controls
from regimes.ui.learn.files import KEPT, NamedTable, upload_table
from regimes.ui.learn.results import introduce
from regimes.ui.learn.validation import choose_plan, choose_test
from regimes.ui.market.source import choose_market
from regimes.ui.memory import remember
from regimes.ui.shell import NothingYet

_SHUFFLED = "<none>"
_ORDERS = {_SHUFFLED: "None: shuffle the rows", ROW_ORDER: "The order of the rows"}
_TIME_HELP = "With a time order, models train on the past and are tested on what follows."
_GAP_HELP = "Time steps left out between training and test. Cover the longest window of any column."
_QUANTITY_HELP = "On: predict a number with regressors. Off: each value is a class."
_DESCRIBES = (
    "These regimes were made from these same features, so this describes them and does not "
    f"forecast. For a forecast, choose the regime {HORIZON} bars later as the target."
)
_FORECASTS = (
    f"A forecast: features and regimes are as known at the time, and the target is {HORIZON} bars "
    "ahead. The mark to beat is “same as today”."
)


@dataclass(frozen=True, eq=False)
class Subject:
    """`key` changes whenever the task would."""

    name: str
    task: TableTask
    key: Hashable
    remark: str = ""

    def introduce(self, page: str) -> None:
        """The page's heading, and what is learned from what."""
        size = counted(len(self.task.features), "column")
        introduce(f"{page}: {self.name}", self.task, size, self.remark)


def choose_table(quantities: bool) -> Subject:
    """Draws the sidebar. With `quantities`, the target may be one. Raises until there is a task."""
    with st.sidebar:
        kinds = ("Sample", "Upload", "Regimes")
        kind = controls.segments("Table", "table_source", kinds, "Sample", width="stretch")
    regimes, remark = None, ""
    if kind == "Regimes":
        table, regimes = _choose_regimes()
        remark = _FORECASTS if regimes.today else _DESCRIBES
    with st.sidebar:
        if regimes:
            target, continuous = regimes.target, False
        else:
            table = _choose_sample() if kind == "Sample" else _choose_upload()
            target, continuous = _choose_target(table, quantities)
        key: Hashable = (table.key, target, continuous)
        seen = remember("table_survey", key, lambda: survey(table.frame, target, continuous), 1)
        columns = _choose_columns(seen, key)
        with st.expander("Validation"):
            test = choose_test("table", table) if kind == "Upload" else None
            choices = Choices() if test else _choose_order(seen, key, regimes)
            plan = None if test else choose_plan("table", shuffled=choices.time is None)
    choices = replace(choices, columns=columns)
    key = (key, choices, plan, test and test.key)
    tested = test.frame if test else None
    task = remember("table_task", key, lambda: prepare(seen, choices, plan, tested), keep=1)
    return Subject(table.name, task, key, remark)


def _choose_sample() -> NamedTable:
    name = controls.select("Sample table", "table_sample", SAMPLE_NAMES)
    return NamedTable(name, sample_table(name), name)


def _choose_upload() -> NamedTable:
    hint = "CSV, Excel or Parquet, with a row for each case and a column to predict."
    table = upload_table("Labelled table", "table_file", hint)
    if table is None:
        raise NothingYet("Drop a table with a column to predict in the sidebar, or use a sample.")
    return table


def _choose_regimes() -> tuple[NamedTable, RegimeTable]:
    targets = ("The regime of the same bar", f"The regime {HORIZON} bars later")
    with st.sidebar:
        ahead = controls.select("Target", "table_ahead", targets) == targets[1]
    market = choose_market().modelled
    if ahead:
        regimes = market.cached("table_forecast", lambda: forecast(market.walked()))
    else:
        regimes = market.cached("table_described", lambda: described(market.detection()))
    return NamedTable(market.prices.origin.title, regimes.frame, (market.key, ahead)), regimes


def _choose_target(table: NamedTable, quantities: bool) -> tuple[str, bool]:
    names = list(table.frame.columns)
    usual = remember("table_usual_target", table.key, lambda: likely_target(table.frame))
    key = f"table_target:{table.key}"
    target = st.selectbox("Target", names, names.index(usual), key=key, **KEPT)
    column = table.frame[target]
    if not quantities or numbers_in(column) is None:
        return target, False
    key = f"table_quantity:{table.key}:{target}"
    label = "The target is a quantity"
    return target, st.toggle(label, is_continuous(column), key, _QUANTITY_HELP, **KEPT)


def _choose_columns(seen: Survey, key: Hashable) -> tuple[str, ...] | None:
    """None while the suggestion stands, so that it can follow the choice of a time column."""
    with st.expander("Columns"):
        own_key = f"table_columns:{hash(key)}"
        chosen = st.multiselect("Predict from", seen.offered, seen.suggested, key=own_key, **KEPT)
    return None if chosen == seen.suggested else tuple(chosen)


def _choose_order(seen: Survey, key: Hashable, regimes: RegimeTable | None) -> Choices:
    own = hash(key)
    if regimes:
        least = regimes.gap
        gap = st.number_input("Gap", least, None, least, key=f"table_gap:{own}", help=_GAP_HELP)
        return Choices(time=DATE, gap=gap, today=regimes.today)
    ordered = (
        name
        for name, feature in seen.features.items()
        if feature.levels is None and feature.flaw not in (Flaw.EMPTY, Flaw.CONSTANT)
    )
    options = [*_ORDERS, *ordered]
    time = st.selectbox(
        "Time order",
        options,
        options.index(seen.time or _SHUFFLED),
        lambda option: _ORDERS.get(option, option),
        f"table_time:{own}",
        _TIME_HELP,
        **KEPT,
    )
    if time == _SHUFFLED:
        return Choices(time=None)
    unset = {"placeholder": "Automatic", **KEPT}
    own_gap = st.number_input("Gap", 0, None, None, key=f"table_gap:{own}", help=_GAP_HELP, **unset)
    return Choices(time=time, gap=own_gap)
