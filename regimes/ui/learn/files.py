"""Uploaded tables, read once, with controls for what a file leaves open."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.tables import list_sheets, read_table
from regimes.errors import ChoiceNeeded
from regimes.ui.memory import remember
from regimes.ui.uploads import KeptFile, upload_file
from regimes.words.data import DECIMAL_MARKS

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
    """Asks for the sheet of a workbook with several, and for a decimal mark that is in doubt."""
    sheets = remember(f"{key}:sheets", file.digest, lambda: list_sheets(file.upload), keep=1)
    sheet = decimal = None
    if len(sheets) > 1:
        own_key, unset = f"{key}_sheet:{file.digest}", "The first with a table"
        sheet = st.selectbox("Sheet", sheets, None, key=own_key, placeholder=unset, **KEPT)

    def read() -> pd.DataFrame | ChoiceNeeded:
        try:
            with st.spinner("Reading the file"):
                return read_table(
                    file.upload, sheet=sheet, decimal=decimal, usual_decimal=usual_decimal
                )
        except ChoiceNeeded as question:
            return question

    found = remember(key, (file.digest, sheet, usual_decimal), read, keep=1)
    if isinstance(found, ChoiceNeeded):
        own_key = f"{key}_decimal:{file.digest}"
        decimal = st.selectbox(
            "Decimal mark", DECIMAL_MARKS, None, DECIMAL_MARKS.__getitem__, own_key, **KEPT
        )
        if decimal:
            found = remember(f"{key}:settled", (file.digest, sheet, decimal), read, keep=1)
    if isinstance(found, ChoiceNeeded):
        raise found
    return NamedTable(file.upload.name, found, (file.digest, sheet, decimal or usual_decimal))
