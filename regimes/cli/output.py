"""Where results go: stdout, stderr and files."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from regimes.data.output.replacing import replace_file
from regimes.errors import InputError, Notice
from regimes.threads import Progress

# A file's text must not move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_REMEDIES = {
    "possible_split": " Answer with --splits {0}=adjust or {0}=keep.",
    "bad_tick": " If it is real, say so with --splits {0}=keep.",
}


def stand_in_for_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's number, and its text."""
    for number, name, access in ((1, "stdout", os.O_RDONLY), (2, "stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:  # stdout goes on refusing what is written to it
            os.dup2(os.open(os.devnull, access), number)
            setattr(sys, name, os.fdopen(number, "w"))


def _discard(stream: TextIO) -> None:
    """Python would try again at exit to write what is buffered, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def on_stdout() -> Iterator[None]:
    """What is printed within has been written by the end, or an error says why not."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(
            f"Cannot write to stdout: {error.strerror}. Free it, or send it elsewhere."
        ) from error


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(_CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding), file=stream)


def tell(message: str) -> None:
    """A line on stderr. If that takes no more, the result still counts."""
    try:
        _print(message, sys.stderr)
    except OSError:
        _discard(sys.stderr)


def tell_notices(notices: Iterable[Notice]) -> None:
    """A line on stderr for each, with the option that answers or overrules it."""
    for notice in notices:
        remedy = _REMEDIES[notice.kind].format(notice.dates[-1]) if notice.kind in _REMEDIES else ""
        tell(f"Notice: {notice.message}{remedy}")


def show(text: str) -> None:
    """On stdout."""
    with on_stdout():
        _print(text, sys.stdout)


def show_json(result: dict[str, Any]) -> None:
    """One object on stdout, with null for what is not a finite number."""
    from regimes.api.records import finite  # --help needs this module, and no pandas

    with on_stdout():
        json.dump(
            finite(result), sys.stdout, indent=2, allow_nan=False
        )  # in pieces: it may be large
        print()


@contextmanager
def progress_line(label: str) -> Iterator[Progress | None]:
    """A percentage on stderr, if someone is watching it."""
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda done: print(f"\r{label} {done:.0%}", end="", file=sys.stderr, flush=True)
    finally:
        print("\r" + " " * (len(label) + 5), end="\r", file=sys.stderr)


def check_targets(targets: list[Path], sources: list[Path]) -> None:
    """Refuse, before any work, to write where it would fail or destroy an input."""
    for count, target in enumerate(targets):
        if target.is_dir() or not target.resolve().parent.is_dir():
            raise InputError(f"Cannot write {target}. Give a file name in a folder that exists.")
        if target.resolve() in [path.resolve() for path in (*sources, *targets[:count])]:
            raise InputError(f"{target} is also an input or another output. Choose another name.")


def write_whole(target: Path, data: bytes) -> None:
    """The file is replaced in one step, so an interrupted run leaves the old one intact.

    A stream that the shell opened, such as /dev/stdout, is written to where it stands.
    """
    try:
        if (descriptor := _open_descriptor(target)) is not None:
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
            return
        if target.exists() and not target.is_file():  # a pipe or a device
            target.write_bytes(data)
            return
        replace_file(target, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Free it, or choose another place."
        ) from error


def _open_descriptor(target: Path) -> int | None:
    if target.name.isdecimal() and target.parent.resolve() == Path("/dev/fd").resolve():
        return int(target.name)
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return descriptor
    return None
