"""The script that opens packed formats for `confined.py`, in a process with limited memory.

Each job yields the size of what comes next, and goes on only when asked. To start quickly, this
script imports nothing from the package.
"""

import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

_PARQUET_BATCH_ROWS = 8192
_BYTES_A_CELL = 4
# As Python, Arrow and calamine put it. The last is Rust's panic when Python has no memory to give.
_SIGNS_OF_SIZE = ("MemoryError", "CapacityError", "limit exceeded", "pointer is null")


def workbook(data: bytes, only: str | None, from_corner: bool) -> Iterator[Any]:
    """The sheets' names, hidden ones last. Then of each: its shape, its text's size, its rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    names = tuple(sheet.name for sheet in sheets)
    yield names
    for name in [only] if only else names:
        cells = book.get_sheet_by_name(name, load_merged_cells=False)
        top, left = cells.start if from_corner and cells.start else (0, 0)
        yield top + cells.height, left + cells.width
        rows = cells.to_python(skip_empty_area=not from_corner)
        yield sum(len(cell.encode()) for row in rows for cell in row if type(cell) is str and cell)
        yield rows


def parquet(data: bytes) -> Iterator[Any]:
    """The stated shape, then each batch's size, then None, then the table."""
    import pyarrow as pa
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    yield file.metadata.num_rows, file.metadata.num_columns
    batches = []
    for batch in file.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
        yield sum(map(_written_size, batch.columns))
        batches.append(batch)
    yield None
    yield pa.Table.from_batches(batches, file.schema_arrow)


def _written_size(cells: Any) -> int:
    """The bytes of an Arrow array once every cell holds its own copy of what it shares."""
    import pyarrow as pa

    if isinstance(cells, pa.ExtensionArray):
        return _written_size(cells.storage)
    if isinstance(cells, pa.DictionaryArray):
        return _written_size(cells.dictionary_decode())
    if isinstance(cells, pa.StringViewArray | pa.BinaryViewArray):
        return _written_size(cells.cast(pa.large_binary()))
    if isinstance(cells, pa.StructArray):
        names = sum(len(field.name) for field in cells.type)
        return names * len(cells) + sum(map(_written_size, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return _BYTES_A_CELL * len(cells) + _written_size(cells.values)
    return int(max(cells.nbytes, _BYTES_A_CELL * len(cells)))


def zip_member(data: bytes, name: str) -> Iterator[bytes]:
    import zipfile

    yield zipfile.ZipFile(io.BytesIO(data)).read(name)


_JOBS: dict[str, Callable[..., Iterator[Any]]] = {
    job.__name__: job for job in (workbook, parquet, zip_member)
}


def _confine(memory: int, seconds: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    used = round(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
    limits = {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: used + seconds}
    for kind, limit in (limits | {resource.RLIMIT_CORE: 0}).items():
        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _serve() -> None:
    """A request begins a job, or with None asks for its next part, or with () drops it."""
    parts: Iterator[Any] = iter(())
    sys.path[:] = pickle.load(sys.stdin.buffer)
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
            if request == ():
                parts = iter(())
                continue
            if request:
                _confine(*request[0])
                parts = _JOBS[request[1]](*request[2])
            reply = "part", next(parts)
        except BaseException as error:  # noqa: BLE001  A panic in Rust is not an Exception.
            too_large = any(sign in repr(error) for sign in _SIGNS_OF_SIZE)
            pickle.dump(("too large" if too_large else "damaged", repr(error)), sys.stdout.buffer)
            return
        pickle.dump(reply, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
        sys.stdout.buffer.flush()
        del reply


if __name__ == "__main__":
    _serve()
