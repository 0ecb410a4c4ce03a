"""How large a file may be."""

from regimes.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
# Workbooks and Parquet files can describe far more cells than their size suggests.
MAX_SHEET_CELLS = 10_000_000
MAX_CELLS = 50_000_000
MAX_ARCHIVE_MEMBERS = 20_000
# For the process that opens them, which learns their true size only by trying.
MAX_UNPACKING_BYTES = 2 * 2**30
MAX_UNPACKING_SECONDS = 60


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB, counted after "
            "unpacking. Keep fewer rows or columns, or split it."
        )


def check_shape(rows: int, columns: int, name: str, *, sheet: bool = False) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_SHEET_CELLS if sheet else MAX_CELLS, "cells, empty ones included"),
    ):
        if count > limit:
            raise InputError(
                f"{name} is over the limit of {limit:,} {unit}. Keep only what you need, "
                "or split it."
            )


def check_sheet_cells(cells: int, name: str) -> None:
    """`cells` counts every sheet that was searched for a table."""
    if cells > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheets of {name} are together over the limit of {MAX_SHEET_CELLS:,} cells, "
            "empty ones included. Name the sheet to read."
        )


def too_large_to_unpack(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than the limits allow: it may have a stray cell far from the "
        "table, or a long text in many cells. Copy only the table to a new file, or save it as CSV."
    )
