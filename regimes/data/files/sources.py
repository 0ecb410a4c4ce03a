"""A path, an open file or an upload, as unpacked bytes or as text."""

import gzip
import io
import os
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from regimes.data.files import limits, unpacker
from regimes.data.files.confined import Damaged, confined
from regimes.errors import InputError

_DETECTED = ("cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", *_DETECTED)
CODE_PAGES = (*_DETECTED, "cp1250", "cp1254")
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_ZIP_ENTRY = b"PK\x01\x02"
_DAMAGED_ARCHIVE = (EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | os.PathLike[str] | IO[bytes] | Upload


def load(source: Source) -> Upload:
    """The source's bytes, taken out of gzip or a one-file zip, and within the size limit."""
    packed = source if isinstance(source, Upload) else _read(source)
    limits.check_size(len(packed.data), packed.name)
    try:
        data = _unpack(packed)
    except InputError:
        raise
    except (Damaged, *_DAMAGED_ARCHIVE) as error:
        raise InputError(
            f"{packed.name} is damaged, cut short or locked with a password. "
            "Download or save it again."
        ) from error
    limits.check_size(len(data), packed.name)
    return Upload(packed.name, data)


def detect_encoding(file: Upload) -> str | None:
    import chardet

    found = chardet.detect(file.data, max_bytes=limits.MAX_BYTES, include_encodings=_ENCODINGS)
    return found["encoding"]


def to_utf8(file: Upload, encoding: str | None) -> bytes:
    """The file's text as valid UTF-8 with no byte-order mark."""
    if encoding is None or b"\0" in (text := _recode(file, encoding))[:1024].rstrip(b"\0"):
        raise InputError(
            f"{file.name} is not text, an Excel workbook or Parquet. Save it as CSV, "
            "or name its encoding if it is text."
        )
    return text


def _recode(file: Upload, encoding: str) -> bytes:
    if encoding in ("ascii", "utf-8") and file.data.isascii():
        return file.data  # Copying a large file twice would cost more than parsing it.
    converted = io.BytesIO()
    try:
        # In pieces, because text can take four times the memory of its file.
        text = io.TextIOWrapper(io.BytesIO(file.data), encoding, errors="replace", newline="")
        while piece := text.read(2**20):
            converted.write(piece.replace("\ufeff", "").encode(errors="replace"))
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{encoding!r} is not a known text encoding. Use a name such as utf-8 or cp1252."
        ) from error
    return converted.getvalue()


def _read(source: str | os.PathLike[str] | IO[bytes]) -> Upload:
    named = isinstance(source, str | os.PathLike)
    path = Path(str(source if named else getattr(source, "name", "The file")))
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                limits.check_size(os.fstat(file.fileno()).st_size, path.name)
                return Upload(path.name, _read_past_limit(file))
        if source.seekable():
            source.seek(0)
        return Upload(path.name, _read_past_limit(source))
    except OSError as error:
        raise InputError(
            f"Cannot open {path}: {error.strerror or error}. Give the path of a readable file."
        ) from error


def _read_past_limit(file: IO[bytes] | gzip.GzipFile) -> bytes:
    """All of the file, or just enough of it to show that it is too large."""
    data = file.read(limits.MAX_BYTES + 1)
    if isinstance(data, str):
        raise InputError('The file was opened as text. Open it with mode "rb".')
    return data


def _unpack(packed: Upload) -> bytes:
    if packed.data.startswith(b"\x1f\x8b"):
        return _read_past_limit(gzip.GzipFile(fileobj=io.BytesIO(packed.data)))
    if not packed.data.startswith(b"PK\x03\x04"):
        return packed.data
    if packed.data.count(_ZIP_ENTRY) > limits.MAX_ARCHIVE_MEMBERS:  # too many even to list
        raise _not_one_file(packed, f"over {limits.MAX_ARCHIVE_MEMBERS:,}")
    archive = zipfile.ZipFile(io.BytesIO(packed.data))
    limits.check_size(sum(member.file_size for member in archive.infolist()), packed.name)
    if any(part in archive.namelist() for part in _WORKBOOK_PARTS):
        return packed.data
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise _not_one_file(packed, str(len(members)))
    (member,) = members
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _read_past_limit(archive.open(member))
    # zipfile expands bzip2 and LZMA without bound, whatever size the archive states.
    with confined(packed.name, unpacker.zip_member, packed.data, member.filename) as next_part:
        return bytes(next_part())


def _not_one_file(packed: Upload, count: str) -> InputError:
    return InputError(
        f"{packed.name} is an archive of {count} files, not a table. "
        "Unpack it and use the file that you need."
    )
