"""Recent replies on disk, unrepaired, one file a symbol.

A split or dividend rescales every earlier adjusted price, so an entry is only ever replaced whole.
The cache merely saves requests: a failure to read it is a miss, and a failure to write is ignored.
"""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
from platformdirs import user_cache_dir

from regimes.data.yahoo.reply import Reply

# Long enough that a list cut short by a rate limit can be finished by a later run.
MAX_AGE_SECONDS = 3600
MAX_BYTES = 256 * 2**20

# Also keeps symbols such as CON.DE clear of the file names that Windows reserves.
_PREFIX = "prices-"


def load(symbol: str) -> Reply | None:
    """The reply stored for `symbol`, unless it is out of date, damaged or in another format."""
    # Each layer of the format (zip, checksum, array header) reports damage by its own exceptions.
    with suppress(Exception), _path(symbol).open("rb") as file:
        if _is_fresh(os.fstat(file.fileno())):
            entry = np.load(file)
            bars = pd.DataFrame.from_records(entry["bars"], index="date")
            return Reply(bars, str(entry["currency"]), bool(entry["unfinished"]))
    return None


def store(symbol: str, reply: Reply) -> None:
    """Replace the entry for `symbol`."""
    path = _path(symbol)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=_PREFIX, delete=False) as draft:
            bars = reply.bars.to_records()
            np.savez(draft, bars=bars, currency=reply.currency, unfinished=reply.unfinished)
        Path(draft.name).replace(path)
        _evict(path.parent)


def _path(symbol: str) -> Path:
    root = os.environ.get("REGIMES_CACHE_DIR") or user_cache_dir("regimes", appauthor=False)
    return Path(root, "yahoo", f"{_PREFIX}{quote(symbol, safe='')}.npz")


def _is_fresh(status: os.stat_result) -> bool:
    # abs: an entry dated in the future, after a clock change, must expire too.
    return abs(time.time() - status.st_mtime) < MAX_AGE_SECONDS


def _evict(folder: Path) -> None:
    """Delete what is out of date, abandoned drafts included, and the oldest beyond MAX_BYTES."""
    entries = []
    for path in folder.glob(f"{_PREFIX}*"):
        with suppress(FileNotFoundError):  # Other fetches rename and evict at the same time.
            entries.append((path, path.stat()))
    total_bytes = 0
    for path, status in sorted(entries, key=lambda entry: entry[1].st_mtime, reverse=True):
        total_bytes += status.st_size
        if total_bytes > MAX_BYTES or not _is_fresh(status):
            path.unlink(missing_ok=True)
