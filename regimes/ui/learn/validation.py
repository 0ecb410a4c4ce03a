"""The controls for how models are validated."""

import streamlit as st

from regimes.learn.prepare.cells import decimal_of
from regimes.learn.prepare.folds import Plan
from regimes.ui.learn.files import KEPT, NamedTable, upload_table

_TEST_HELP = "The same columns, target included. Models then train on the whole first table."


def choose_test(prefix: str, training: NamedTable) -> NamedTable | None:
    """A test file belongs to one training table, and is dropped when another takes its place."""
    key = f"{prefix}_test:{hash(training.key)}"
    for name in map(str, list(st.session_state)):
        if f"{prefix}_test:" in name and key not in name:
            del st.session_state[name]
    return upload_table("Separate test file", key, _TEST_HELP, decimal_of(training.frame))


def choose_plan(prefix: str, shuffled: bool = True) -> Plan:
    folds = st.number_input("Folds", 2, 20, Plan.folds, key=f"{prefix}_folds", **KEPT)
    if not shuffled:
        return Plan(folds)
    key = f"{prefix}_repeats"
    repeats = st.number_input("Repeats", 1, 20, None, key=key, placeholder="Automatic", **KEPT)
    return Plan(folds, repeats)
