"""Uploaded tables, read once, with controls for what a file leaves open."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.files.typed_table import open_table
from regimes.errors import InputError
from regimes.ui.reading import FileReading
from regimes.ui.uploads import KeptFile, upload_file
from regimes.words.data import what_table_was_read

#: Keywords for a widget whose value holds while it is out of sight.
KEPT: dict[str, Any] = {"persist_state": "session"}


@dataclass(frozen=True, eq=False)
class NamedTable:
    """`key` changes whenever the frame would."""

    name: str
    frame: pd.DataFrame
    key: Hashable


def upload_table(
    label: str, key: str, hint: str | None = None, usual_decimal: str | None = None
) -> NamedTable | None:
    file = upload_file(label, key, hint)
    return read_uploaded(file, key, usual_decimal) if file else None


def read_uploaded(file: KeptFile, key: str, usual_decimal: str | None = None) -> NamedTable:
    """Shows what was read. Raises, under the controls that would help, if the file is unusable."""
    reading = FileReading(file, f"{key}:{file.digest}", key)
    try:
        table = reading.read(open_table, usual_decimal=usual_decimal)
    except InputError as error:
        reading.ask(error)
        raise
    with st.container(gap="xsmall", key=f"what_was_read_{key}"):
        st.text(what_table_was_read(table))
        reading.show(table.frame, {"sheet": (table.sheets, table.sheet)})
    return NamedTable(
        file.upload.name, table.frame, (file.digest, usual_decimal, *reading.answers.items())
    )
