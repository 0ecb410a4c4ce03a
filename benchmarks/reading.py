"""Reading price files, against pandas.read_csv with parse_dates.

Run from the project's root: python benchmarks/reading.py
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from regimes.data.output.export import to_csv_bytes
from regimes.data.reader.reading import read_prices

# Run apart, because a process remembers only its highest use of memory.
PEAK_MEMORY = """
import re, sys
from regimes.data.reader.reading import read_prices
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
read_prices(sys.argv[1])
before = peak()
read_prices(sys.argv[2])
print(peak() - before)
"""


def history(rows: int, spacing: str) -> pd.DataFrame:
    random = np.random.default_rng(0)
    close = (100 * np.exp(np.cumsum(random.normal(0, 0.0005, rows)))).round(4)
    bars = {"Open": close, "High": close + 1, "Low": close - 1, "Close": close}
    dates = pd.date_range("2015-01-01", periods=rows, freq=spacing, name="Date")
    return pd.DataFrame(bars | {"Volume": random.integers(1, 10**6, rows)}, dates).round(4)


def compare(label: str, ours: Callable[[], object], peer: Callable[[], object], runs: int) -> None:
    mine, theirs = (min(timeit.repeat(work, number=1, repeat=runs)) for work in (ours, peer))
    print(f"{label:<36}{mine * 1000:>9.1f} ms{theirs * 1000:>9.1f} ms{mine / theirs:>8.2f}")


def main(folder: Path) -> None:
    print(f"{'':<36}{'Regimes':>12}{'pandas':>12}{'ratio':>8}")
    paths = []
    for rows, spacing, runs in ((2520, "B", 30), (100_000, "min", 5), (1_000_000, "min", 3)):
        paths.append(path := folder / f"{rows}.csv")
        path.write_bytes(to_csv_bytes(history(rows, spacing)).replace(b"T", b" "))
        peer = partial(pd.read_csv, path, parse_dates=["Date"])
        compare(f"Read {rows:,} rows", partial(read_prices, path), peer, runs)

    frame, path = history(100_000, "min"), folder / "german.csv"
    spelling = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}
    frame.to_csv(path, **spelling)
    peer = partial(pd.read_csv, path, parse_dates=["Date"], **spelling)
    compare("Read 100,000 rows, German spelling", partial(read_prices, path), peer, 3)
    compare("Write 100,000 rows", partial(to_csv_bytes, frame), frame.to_csv, 3)

    for path in paths[1:] if sys.platform == "linux" else ():
        added = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, paths[0], path])
        print(f"Peak memory added by {int(path.stem):,} rows: {float(added):.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
