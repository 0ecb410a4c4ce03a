"""Uploads that follow the user across pages, which Streamlit's own uploader forgets."""

import hashlib
from dataclasses import dataclass

import streamlit as st

from regimes.data.sources import Upload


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
        uploads = (Upload(file.name, file.getvalue()) for file in files)
        keep_files(key, tuple(KeptFile(upload, _digest(upload)) for upload in uploads))

    shown = st.file_uploader(
        label, accept_multiple_files=several, key=key, on_change=keep, help=hint
    )
    kept: tuple[KeptFile, ...] = st.session_state.get(f"kept:{key}", ())
    if kept and not shown:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text("Using " + (kept[0].upload.name if len(kept) == 1 else f"{len(kept)} files"))
            if st.button("Remove", key=f"remove:{key}", type="tertiary", icon=":material/close:"):
                del st.session_state[f"kept:{key}"]
                st.rerun()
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
