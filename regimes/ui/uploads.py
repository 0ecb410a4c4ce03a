"""Uploads that follow the user across pages, which Streamlit's own uploader forgets."""

import hashlib
from dataclasses import dataclass

import streamlit as st

from regimes.data.files.sources import Upload


@dataclass(frozen=True)
class KeptFile:
    """`digest` covers the name and every byte."""

    upload: Upload
    digest: str


def upload_files(
    label: str, key: str, several: bool = False, hint: str | None = None
) -> tuple[KeptFile, ...]:
    """An uploader, and the files last given to the one with this key on any page."""

    def keep() -> None:
        given = st.session_state[key]
        files = given if isinstance(given, list) else [given] if given else []
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        names = {upload.name for upload in uploads}
        earlier = st.session_state.get(f"earlier:{key}", ()) if several else ()
        stay = tuple(file for file in earlier if file.upload.name not in names)
        st.session_state[f"earlier:{key}"] = stay
        keep_files(key, (*stay, *(KeptFile(upload, _digest(upload)) for upload in uploads)))

    def remove() -> None:
        earlier = st.session_state.pop(f"earlier:{key}", ())
        keep_files(key, tuple(file for file in kept if file not in earlier))

    shown = st.file_uploader(
        label, accept_multiple_files=several, key=key, on_change=keep, help=hint
    )
    kept: tuple[KeptFile, ...] = st.session_state.get(f"kept:{key}", ())
    if not shown:  # the uploader has forgotten them, so new files join them
        st.session_state[f"earlier:{key}"] = kept
    if earlier := st.session_state.get(f"earlier:{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            only = earlier[0].upload.name
            st.text("Using " + (only if len(earlier) == 1 else f"{len(earlier)} earlier files"))
            icon = ":material/close:"
            st.button("Remove", f"remove:{key}", on_click=remove, type="tertiary", icon=icon)
    return kept


def upload_file(label: str, key: str, hint: str | None = None) -> KeptFile | None:
    """An uploader for one file."""
    return next(iter(upload_files(label, key, hint=hint)), None)


def keep_files(key: str, files: tuple[KeptFile, ...]) -> None:
    """Hand files to the uploader with this key."""
    st.session_state[f"kept:{key}"] = files


def _digest(upload: Upload) -> str:
    digest = hashlib.sha256(upload.data)
    digest.update(upload.name.encode(errors="replace"))
    return digest.hexdigest()
