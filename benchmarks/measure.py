"""Timing, peak memory (on Linux) and the rows that every benchmark prints."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

REGIMES = [sys.executable, "-m", "regimes"]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the whole process
    result: Any = None


def memory(pid: int | str = "self", field: str = "VmHWM") -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def timed(work: Callable[[], Any], runs: int = 1) -> Timing:
    """The median of the runs. With several, one more goes first to warm up."""
    time.sleep(0.3)  # BLAS threads of the work before spin for a while, and would take a core
    if runs > 1:
        work()
    Path("/proc/self/clear_refs").write_text("5")  # forget the earlier peak
    seconds = []
    for _ in range(runs):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return Timing(statistics.median(seconds), memory(), result)


def timed_process(command: list[Any], runs: int = 1) -> Timing:
    peaks = [0.0]

    def run() -> None:
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            while child.poll() is None:
                with suppress(OSError):
                    peaks.append(memory(child.pid))
                time.sleep(0.01)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)

    return Timing(timed(run, runs).seconds, max(peaks))


def header(title: str, peer: str) -> None:
    print(f"\n| {title} | Regimes | {peer} | Speed-up | Peak MB | Note |\n{'|---' * 6}|")


def row(label: str, ours: Timing, peer: Timing, note: str = "") -> float:
    """Print a row, and return how many times faster we were."""
    ratio = peer.seconds / ours.seconds
    times = [f"{t:.2f} s" if t >= 1 else f"{1000 * t:.1f} ms" for t in (ours.seconds, peer.seconds)]
    shown = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.2f}"
    print(
        f"| {label} | {' | '.join(times)} | {shown}× | {ours.megabytes:.0f} | {note} |", flush=True
    )
    return ratio


def main(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or all of them."""
    for part in parts:
        if not sys.argv[1:] or part.__name__ in sys.argv[1:]:
            part()
