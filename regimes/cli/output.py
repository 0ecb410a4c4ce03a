"""Where results go: stdout, stderr and files."""

import json
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from regimes.api.records import Record, finite
from regimes.errors import InputError, Notice
from regimes.threads import Progress

# A file's text must not move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_REMEDIES = {
    "possible_split": " Answer with --splits {0}=adjust or {0}=keep.",
    "bad_tick": " If it is real, say so with --splits {0}=keep.",
}


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(_CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding), file=stream)


def tell(message: str) -> None:
    """A line on stderr."""
    _print(message, sys.stderr)


def tell_notices(notices: Iterable[Notice]) -> None:
    """A line on stderr for each, with the option that answers or overrules it."""
    for notice in notices:
        remedy = _REMEDIES[notice.kind].format(notice.dates[-1]) if notice.kind in _REMEDIES else ""
        tell(f"Notice: {notice.message}{remedy}")


def show(text: str) -> None:
    """On stdout."""
    _print(text, sys.stdout)


def show_json(result: Record) -> None:
    """One object on stdout, with null for what is not a finite number."""
    print(json.dumps(finite(result), indent=2, allow_nan=False))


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
    """The file is replaced in one step, so an interrupted run leaves the old one intact."""
    try:
        if target.exists() and not target.is_file():  # a pipe or a device
            target.write_bytes(data)
            return
        final = target.resolve()
        draft = final.with_name(f".regimes-{secrets.token_hex(6)}")
        try:
            draft.touch()
            if final.exists():
                shutil.copymode(final, draft)
            draft.write_bytes(data)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Free it, or choose another place."
        ) from error
