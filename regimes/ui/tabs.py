"""What the tabs of all visitors hold in memory, and who gives way when it is too much."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol


class Holdings(Protocol):
    """What the server keeps for one tab."""

    def is_open(self) -> bool: ...
    def size(self) -> int: ...
    def drop_results(self) -> None: ...
    def drop_everything(self) -> None: ...
    def close(self) -> None: ...


class _Tab:
    def __init__(self, holdings: Holdings) -> None:
        self.holdings = holdings
        self.runs = self.size = 0
        self.used = self.last_open = monotonic()
        self.measured = self.has_results = self.emptied = False


class Tabs:
    """A closed tab is kept for `grace_seconds`, since its connection may only have dropped."""

    def __init__(self, budget: int, grace_seconds: float) -> None:
        self._budget, self._grace_seconds = budget, grace_seconds
        self._tabs: dict[str, _Tab] = {}
        self._lock = threading.Lock()

    @contextmanager
    def running(self, name: str, holdings: Holdings) -> Iterator[bool]:
        """Nothing is taken from a tab within this. Gives whether it was emptied since its last."""
        with self._lock:
            tab = self._tabs.setdefault(name, _Tab(holdings))
            tab.runs += 1
            emptied, tab.emptied = tab.emptied, False
        try:
            yield emptied
        finally:
            with self._lock:
                tab.runs -= 1
                tab.used, tab.measured, tab.has_results = monotonic(), False, True

    def tidy(self) -> bool:
        """Whether anything was let go."""
        for tab in self._tabs.copy().values():
            if tab.holdings.is_open():
                tab.last_open = monotonic()
            if not tab.measured:
                tab.measured = True
                tab.size = tab.holdings.size()
        with self._lock:
            before = len(self._tabs), self._total()
            self._close_absent()
            self._make_room()
            return (len(self._tabs), self._total()) != before

    def _total(self) -> int:
        return sum(tab.size for tab in self._tabs.values())

    def _close_absent(self) -> None:
        for name, tab in sorted(self._tabs.items(), key=lambda entry: entry[1].last_open):
            overdue = monotonic() - tab.last_open > self._grace_seconds
            if (overdue or self._total() > self._budget) and not tab.holdings.is_open():
                self._tabs.pop(name).holdings.close()

    def _make_room(self) -> None:
        """Results go first, by size times idleness. The tab used last keeps all that it has."""
        others = sorted(self._tabs.values(), key=lambda tab: tab.used)[:-1]
        idle, now = [tab for tab in others if not tab.runs], monotonic()
        for tab in sorted(idle, key=lambda tab: tab.size * (tab.used - now)):
            if tab.has_results and self._total() > self._budget:
                tab.holdings.drop_results()
                tab.size, tab.has_results = tab.holdings.size(), False
        # Only the idle count here, so that nobody loses a file to another's work in progress.
        for tab in sorted(idle, key=lambda tab: -tab.size):
            if sum(other.size for other in idle) > self._budget:
                tab.holdings.drop_everything()
                tab.size, tab.emptied = 0, True
