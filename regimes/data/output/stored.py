"""The product's own JSON files, each of which names its format and that format's version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from regimes import __version__
from regimes.data.files.sources import Upload
from regimes.errors import InputError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Format:
    """`version` rises only when a reader of the last one would misread the file."""

    name: str
    version: int
    noun: str
    made_by: str

    @property
    def header(self) -> dict[str, Any]:
        """The first keys of a file."""
        return {"format": self.name, "format_version": self.version, "written_by": __version__}

    def parse(self, file: Upload, unmarked_keys: tuple[str, ...] = ()) -> dict[str, Any]:
        """The file's object. One with no header passes only if it has the `unmarked_keys`."""
        remedy = f"Give a file written by {self.made_by}."
        if not file.data.strip():
            raise InputError(f"{file.name} is empty. {remedy}")
        try:
            record = json.loads(file.data)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{file.name} is not JSON, or is damaged or cut short. {remedy}"
            ) from error
        record = record if isinstance(record, dict) else {}
        if "format" not in record and unmarked_keys and record.keys() >= set(unmarked_keys):
            return record
        if (name := record.get("format")) != self.name:
            other = "".join(f"{one.noun}, " for one in (SNAPSHOT, MODEL) if one.name == name)
            raise InputError(f"{file.name} is {other}not {self.noun}. {remedy}")
        with refusing_damage(file.name):
            if (version := typed(record, "format_version", int)) < 1:
                raise ValueError("format_version is below 1")
        if version > self.version:
            raise InputError(
                f"{file.name} is from a newer Regimes: its format is version {version}, and this "
                f"one reads up to {self.version}. Upgrade Regimes."
            )
        return record


SNAPSHOT = Format("regimes-scan", 1, "the snapshot of a scan", "scan --snapshot or scan --json")
MODEL = Format("regimes-model", 1, "a saved model", "fit --save")


def as_json(record: dict[str, Any]) -> bytes:
    """As the command line prints it."""
    return json.dumps(record, indent=2, allow_nan=False).encode() + b"\n"


def typed(record: dict[str, Any], key: str, kind: type[Value]) -> Value:
    """The value under a key. Call it within `refusing_damage`."""
    if not isinstance(value := record[key], kind):
        raise TypeError(f"{key} has the wrong kind of value")
    return value


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """A key that is missing or wrong within becomes one message."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} is damaged: {fault}. Use a copy, or write it again.") from error
