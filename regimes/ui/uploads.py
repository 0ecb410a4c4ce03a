"""Uploads that follow the user across pages, which Streamlit's own uploader forgets."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import streamlit as st

from regimes.data.files.sources import Upload
from regimes.data.listings import symbol_of_file

_MOST_ROWS = 20  # a longer list of files would slow every rerun
_ROWS_IN_VIEW, _ROW_PIXELS = 6, 34


@dataclass(frozen=True)
class KeptFile:
    """`digest` covers the name that it came with, and every byte."""

    upload: Upload
    digest: str


def upload_files(label: str, key: str, hint: str | None = None) -> tuple[KeptFile, ...]:
    """An uploader that adds to a list, from which each file can be removed."""
    drops = st.session_state.setdefault(f"drops:{key}", 0)
    widget = f"{key}:{drops}"

    def add() -> None:
        files = list(_kept(key))
        for given in st.session_state[widget] or ():
            file = _file(given.name, given.getvalue())
            if all(file.digest != other.digest for other in files):
                files.append(_named_apart(file, {other.upload.name for other in files}))
        keep_files(key, tuple(files))
        st.session_state[f"drops:{key}"] += 1  # an empty uploader, so that there is one list

    def remove(*gone: KeptFile) -> None:
        digests = {file.digest for file in gone}
        keep_files(key, tuple(file for file in _kept(key) if file.digest not in digests))

    st.file_uploader(label, accept_multiple_files=True, key=widget, on_change=add, help=hint)
    files = _kept(key)
    if len(files) > _MOST_ROWS:
        _choose_to_remove(key, files, remove)
    elif files:
        long = len(files) > _ROWS_IN_VIEW
        with st.container(height=_ROWS_IN_VIEW * _ROW_PIXELS if long else "content", gap=None):
            for file in files:
                _row(file.upload.name, f"remove:{key}:{file.digest}", remove, file)
    if len(files) > 1:
        label = f"Remove all {len(files):,}"
        st.button(label, f"remove:{key}", on_click=remove, args=files, type="tertiary")
    return files


def upload_file(label: str, key: str, hint: str | None = None) -> KeptFile | None:
    """An uploader, and the file last given to the one with this key on any page."""

    def keep() -> None:
        given = st.session_state[key]
        keep_files(key, (_file(given.name, given.getvalue()),) if given else ())

    shown = st.file_uploader(label, key=key, on_change=keep, help=hint)
    file = next(iter(_kept(key)), None)
    if file and not shown:
        _row(f"Using {file.upload.name}", f"remove:{key}", keep_files, key, ())
    return file


def keep_files(key: str, files: tuple[KeptFile, ...]) -> None:
    """Hand files to the uploader with this key."""
    st.session_state[f"kept:{key}"] = files


def _kept(key: str) -> tuple[KeptFile, ...]:
    files: tuple[KeptFile, ...] = st.session_state.get(f"kept:{key}", ())
    return files


def _row(text: str, key: str, remove: Callable[..., None], *arguments: object) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.text(text, width="stretch")
        icon = ":material/close:"
        st.button("Remove", key, on_click=remove, args=arguments, type="tertiary", icon=icon)


def _choose_to_remove(key: str, files: tuple[KeptFile, ...], remove: Callable[..., None]) -> None:
    by_name, widget = {file.upload.name: file for file in files}, f"unwanted:{key}"

    def chosen() -> None:
        if name := st.session_state[widget]:
            st.session_state[widget] = None
            remove(by_name[name])

    st.selectbox("Remove a file", by_name, None, key=widget, on_change=chosen)


def _file(name: str, data: bytes) -> KeptFile:
    digest = hashlib.sha256(data)
    digest.update(name.encode(errors="replace"))
    return KeptFile(Upload(name, data), digest.hexdigest())


def _named_apart(file: KeptFile, taken: set[str]) -> KeptFile:
    """As a browser names a second download, such as "prices (2).csv"."""
    name = file.upload.name
    stem = symbol_of_file(name)
    names = (f"{stem} ({copy}){name[len(stem) :]}" if copy > 1 else name for copy in count(1))
    free = next(name for name in names if name not in taken)
    return KeptFile(Upload(free, file.upload.data), file.digest)
