import os
import time

import numpy as np
import pandas as pd
import pytest

from regimes.data.yahoo import cache
from regimes.data.yahoo.reply import Reply

DATES = pd.bdate_range("2020-01-01", periods=500, name="date")
HISTORY = pd.DataFrame({"price": np.linspace(1, 2, 500), "volume": 10.0}, index=DATES)
REPLY = Reply(HISTORY, "GBp", unfinished=True)


def stored(folder, symbol, age=0):
    cache.store(symbol, REPLY)
    (path,) = folder.rglob(f"*-{symbol}.npz")
    os.utime(path, (time.time() - age,) * 2)
    return path


@pytest.mark.parametrize(("age", "kept"), [(3000, True), (4000, False), (-4000, False)])
def test_entries_last_an_hour(cache_folder, age, kept):
    stored(cache_folder, "AAA", age)
    assert (cache.load("AAA") is not None) == kept


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: b"not an archive",
        lambda raw: raw[: len(raw) // 2],
        lambda raw: raw[:5000] + bytes([raw[5000] ^ 1]) + raw[5001:],
    ],
    ids=["empty", "foreign", "truncated", "one bit"],
)
def test_a_damaged_entry_is_a_miss(cache_folder, damage):
    path = stored(cache_folder, "AAA")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.load("AAA") is None


def test_a_failed_write_leaves_the_old_entry(monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"half")
        raise OSError("No space left on device")

    cache.store("AAA", REPLY)
    monkeypatch.setattr(np, "savez", fill_the_disk)
    cache.store("AAA", Reply(HISTORY * 2, "USD", unfinished=False))
    kept = cache.load("AAA")
    pd.testing.assert_frame_equal(kept.bars, HISTORY, check_freq=False)
    assert (kept.currency, kept.unfinished) == ("GBp", True)


def test_an_entry_of_prices_and_volumes_alone_is_a_miss(cache_folder):
    np.savez(stored(cache_folder, "AAA"), rows=HISTORY.to_records())
    assert cache.load("AAA") is None


def test_out_of_date_entries_are_deleted_and_other_files_are_not(cache_folder):
    old = stored(cache_folder, "OLD", age=4000)
    foreign = old.with_name("notes.txt")
    foreign.touch()
    os.utime(foreign, (0, 0))
    new = stored(cache_folder, "NEW")
    assert set(old.parent.iterdir()) == {new, foreign}


def test_the_oldest_entries_go_when_the_cache_is_full(cache_folder, monkeypatch):
    oldest = stored(cache_folder, "AAA", age=20)
    monkeypatch.setattr(cache, "MAX_BYTES", 2 * oldest.stat().st_size)
    newer = {stored(cache_folder, "BBB", age=10), stored(cache_folder, "CCC")}
    assert set(oldest.parent.iterdir()) == newer
