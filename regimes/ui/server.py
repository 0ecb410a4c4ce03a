"""What Streamlit's server has no setting for: staying off the network, and giving memory back."""

import asyncio
import ctypes
import gc
import os
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import pyarrow as pa
import streamlit as st
from streamlit import net_util, runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx

from regimes.errors import InputError
from regimes.ui.memory import SHELVES
from regimes.ui.sizes import size_of
from regimes.ui.tabs import Tabs

_DEFAULT_BUDGET_MB = 1000
# A share of server.disconnectedSessionTTL, after which Streamlit can no longer close a session.
_GRACE = 0.75
_SECONDS_BETWEEN_ROUNDS = 0.25
_M_ARENA_MAX = -8
_starting = threading.Lock()


def prepare_process() -> None:
    """Best called before any thread starts."""
    # Streamlit would look up this machine's addresses to compare a foreign origin with them.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    # Each run has a new thread, and what is freed in a thread's own heap is not given back.
    pa.set_memory_pool(pa.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def memory_budget() -> int:
    """The bytes that all tabs may keep between runs."""
    megabytes = os.environ.get("REGIMES_MEMORY_MB") or str(_DEFAULT_BUDGET_MB)
    if not megabytes.isdecimal():
        raise InputError(f"REGIMES_MEMORY_MB is {megabytes!r}. Give a whole number, such as 2000.")
    return int(megabytes) * 2**20


@contextmanager
def visit() -> Iterator[None]:
    """Wraps each run of a page, so that what its tab holds is counted."""
    context = get_script_run_ctx()
    session = context and runtime.get_instance().get_app_session(context.session_id)
    if not isinstance(session, AppSession):  # it has just left, or there is no server
        yield
        return
    with _starting:
        tabs = _watched_tabs()
    with tabs.running(session.id, _Session(session)) as emptied:
        if emptied:
            st.warning(
                "The server ran short of memory while this tab was idle, and let go of its files. "
                "Your settings are kept. Please upload the files again."
            )
            st.button("Continue")
            st.stop()
        yield


@cache
def _watched_tabs() -> Tabs:
    prepare_process()  # `streamlit run` runs nothing of ours any earlier
    seconds = st.get_option("server.disconnectedSessionTTL")
    tabs = Tabs(memory_budget(), _GRACE * seconds)
    threading.Thread(target=_watch, args=(tabs,), daemon=True).start()
    return tabs


def _watch(tabs: Tabs) -> None:
    """Streamlit lets go of a closed tab only when another one closes."""
    while True:
        released = tabs.tidy()
        time.sleep(_SECONDS_BETWEEN_ROUNDS)  # in which the event loop closes sessions
        if released:
            gc.collect()
            pa.system_memory_pool().release_unused()  # trims the heap, which NumPy uses too


class _Session:
    """The `Holdings` of a Streamlit session."""

    def __init__(self, session: AppSession) -> None:
        self._id, self._state = session.id, session.session_state
        self._runtime = runtime.get_instance()

    def is_open(self) -> bool:
        return self._runtime.is_active_session(self._id)

    def size(self) -> int:
        return size_of(self._state)

    def drop_results(self) -> None:
        if SHELVES in self._state:
            self._state[SHELVES].clear()
        # Download buttons and long tables hold on to results too.
        self._runtime.media_file_mgr.clear_session_refs(self._id)
        self._runtime.media_file_mgr.remove_orphaned_files()
        self._runtime.dataframe_source_mgr.clear_all_for_session(self._id)

    def drop_everything(self) -> None:
        self.drop_results()
        self._runtime.uploaded_file_mgr.remove_session_files(self._id)
        type(self._state).__init__(self._state)  # `clear` would leave the widgets' callbacks

    def close(self) -> None:
        def unless_reconnected() -> None:
            if not self.is_open():
                self._runtime.close_session(self._id)
                self.drop_everything()

        loop = asyncio.ensure_future(self._runtime.stopped).get_loop()
        loop.call_soon_threadsafe(unless_reconnected)
