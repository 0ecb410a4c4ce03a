"""Who gives way when the tabs of all visitors hold too much."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from regimes.errors import InputError
from regimes.ui import tabs as tabs_module
from regimes.ui.server import memory_budget
from regimes.ui.sizes import size_of
from regimes.ui.tabs import Tabs


@dataclass
class Held:
    results: int
    uploads: int
    open: bool = True

    def is_open(self):
        return self.open

    def size(self):
        return self.results + self.uploads

    def drop_results(self):
        self.results = 0

    def drop_everything(self):
        self.results = self.uploads = 0

    close = drop_everything


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    now = [0.0]

    def tick():
        now[0] += 0.001
        return now[0]

    monkeypatch.setattr(tabs_module, "monotonic", tick)
    return now


def visited(*held):
    tabs = Tabs(budget=100, grace_seconds=90)
    for number, one in enumerate(held):
        with tabs.running(str(number), one):
            pass
    return tabs


@pytest.mark.parametrize(
    ("held", "left"),
    [
        ([(40, 10), (40, 10)], [50, 50]),
        ([(30, 10), (30, 10), (30, 10)], [10, 40, 40]),
        ([(1, 1), (80, 10), (30, 10)], [2, 10, 40]),
        ([(30, 10), (30, 10, False), (30, 10)], [40, 0, 40]),
        ([(30, 10), (30, 10), (500, 10)], [10, 10, 510]),
        ([(5, 10), (5, 80), (5, 30), (5, 90)], [10, 0, 30, 95]),
    ],
    ids=[
        "room",
        "longest idle",
        "large before tiny",
        "closed first",
        "one large visitor",
        "largest upload",
    ],
)
def test_who_gives_way(held, left):
    held = [Held(*one) for one in held]
    visited(*held).tidy()
    assert [one.size() for one in held] == left


def test_nothing_is_taken_from_a_page_that_is_running():
    held = [Held(200, 200), Held(1, 1)]
    tabs = visited(*held)
    with tabs.running("0", held[0]):
        assert not tabs.tidy()
        assert held[0].size() == 400


def test_only_a_closed_tab_is_let_go_with_time(clock):
    held = [Held(5, 5), Held(5, 5, open=False)]
    tabs = visited(*held)
    clock[0] += 80
    assert not tabs.tidy()
    clock[0] += 20
    assert tabs.tidy()
    assert [one.size() for one in held] == [10, 0]


def test_a_size_counts_each_buffer_once_however_it_is_held():
    numbers = np.zeros(1_000_000)
    frame = pd.DataFrame({"a": numbers, "b": ["twelve bytes"] * len(numbers)})
    assert size_of([numbers, numbers[:9], lambda: numbers]) == pytest.approx(8e6, rel=0.01)
    assert size_of([frame, frame["a"]]) == pytest.approx(28e6, rel=0.01)
    assert size_of({key: bytes(1000) for key in range(20_000)}) == pytest.approx(22e6, rel=0.05)
    tree = DecisionTreeRegressor().fit(np.arange(5000)[:, None], np.arange(5000))
    assert size_of(tree) > 50 * tree.tree_.node_count


def test_a_mistyped_budget_is_named(monkeypatch):
    monkeypatch.setenv("REGIMES_MEMORY_MB", "2GB")
    with pytest.raises(InputError, match="REGIMES_MEMORY_MB"):
        memory_budget()
