"""Tables written as CSV that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Hashable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Spreadsheets in decimal-comma locales start a new cell at a semicolon, quoted or not.
_FORMULA_START = r"(^|[;\t])(\s*[=+\-@＝＋－＠]|[\t\r])"
# A plus before many digits is a telephone number's, which a spreadsheet would drop.
_SIGNED_NUMBER = r"^(?:(?:-\d+|\+\d{1,6})(?:[.,]\d{3})*(?:[.,]\d+)?|[+-]\.\d+)(?:[eE][+-]?\d+)?%?$"
_ROWS_AT_ONCE = 100_000


def to_csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV with ISO dates and floats that read back exactly. A named index is written too.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. A number is none.
    """
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = ",".join(_inert(pa.array(map(str, frame.columns), pa.string())).to_pylist())
    columns = [_to_arrow(column) for _, column in frame.items()]
    parts = [header.encode()]
    for start in range(0, len(frame) if columns else 0, _ROWS_AT_ONCE):
        cells = [_spelled(column.slice(start, _ROWS_AT_ONCE)) for column in columns]
        lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
        parts.append("\n".join(lines.to_pylist()).encode())
    data = b"\n".join([*parts, b""])
    # Without the mark, Excel reads anything beyond ASCII in the local code page.
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _to_arrow(column: pd.Series) -> pa.Array:
    if pd.api.types.is_datetime64_any_dtype(column):
        moments = pd.DatetimeIndex(column).tz_localize(None).to_numpy("datetime64[us]")
        for unit in ("D", "s"):
            coarse = moments.astype(f"datetime64[{unit}]")
            if np.array_equal(coarse, moments, equal_nan=True):
                return pa.array(coarse)
        return pa.array(moments)
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column, from_pandas=True)
    return pa.array(column.astype("str"), pa.string(), from_pandas=True)


def _spelled(values: pa.Array) -> pa.Array:
    if pa.types.is_string(values.type):
        return _inert(values)
    text = values.cast(pa.string())
    return pc.replace_substring(text, " ", "T") if pa.types.is_timestamp(values.type) else text


def without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """The same table, in which no cell, name or label would run if pasted into a spreadsheet."""
    safe = frame.rename(columns=as_plain_text, index=as_plain_text)
    for position, kind in enumerate(frame.dtypes):
        if kind.kind == "O" and any(isinstance(cell, str) for cell in frame.iloc[:, position]):
            safe.isetitem(position, _guarded(_to_arrow(frame.iloc[:, position])).to_pylist())
    return safe.rename_axis(index=[*map(as_plain_text, frame.index.names)])


def as_plain_text(label: Hashable) -> Hashable:
    """One name, guarded as a cell is."""
    return _guarded(pa.array([label]))[0].as_py() if isinstance(label, str) else label


def _guarded(text: pa.Array) -> pa.Array:
    guarded = pc.replace_substring_regex(text, _FORMULA_START, r"\1'\2")
    if guarded.equals(text):
        return text
    return pc.if_else(pc.match_substring_regex(text, _SIGNED_NUMBER), text, guarded)


def _inert(text: pa.Array) -> pa.Array:
    text = _guarded(text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, r'[",;\t\r\n]'), quoted, text)
