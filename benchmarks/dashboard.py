"""The dashboard in Chromium, against a bare Streamlit page that draws the same prices."""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

import regimes
from inputs import as_csv, as_prices, simulate
from measure import REGIMES, Timing, header, main, memory, row

SAMPLE = Path(regimes.__file__).parent / "data/samples/sp500.csv.gz"
BARE_PAGE = f"""
import pandas as pd, plotly.graph_objects as go, streamlit as st
st.set_page_config(layout="wide")
count = st.sidebar.segmented_control("Regimes", range(2, 7), default=3)
file = st.sidebar.file_uploader("Prices")
prices = pd.read_csv(file or {str(SAMPLE)!r}, index_col=0, parse_dates=True)
line = go.Scatter(x=prices.index, y=prices.iloc[:, 0], name=str(count), showlegend=True)
st.plotly_chart(go.Figure([line, *[go.Scatter(x=prices.index[:1], y=[0])] * count]))
"""
LEGEND = "document.querySelector('.js-plotly-plot')?.querySelectorAll('.legendtext').length"
#: What only each page's headline says.
PAGES = {
    "Backtest": "on Sharpe ratio",
    "Model": "More than noise",
    "Portfolio": "probability",
    "Watchlist": "changed regime",
}
FINISHED = "[data-test-script-state=notRunning]"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def server(bare: bool, cold: bool = False) -> Iterator[tuple[str, int]]:
    """Its address and process. A cold one has no compiled kernels."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "bare.py").write_text(BARE_PAGE)
        command = [sys.executable, "-m", "streamlit", "run", "bare.py"] if bare else REGIMES
        options = [
            "--server.headless=true",
            "--server.address=127.0.0.1",
            "--browser.gatherUsageStats=false",
        ]
        process = subprocess.Popen(
            [*command, f"--server.port={port}", *options],
            cwd=folder,
            env=os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            while process.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()
            process.wait()


def visitor(browser: Browser) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 1000}).new_page()
    page.set_default_timeout(60_000)
    return page


def settle(page: Page) -> None:
    page.wait_for_timeout(300)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_timeout(300)


def wait_for_legend(page: Page, states: int) -> None:
    """Both pages have one entry more than there are states."""
    page.wait_for_function(f"{LEGEND} === {states + 1}", polling=10)


def median_of(runs: int, measure: Callable[[], Timing]) -> Timing:
    return statistics.median_low(measure() for _ in range(runs))


def launch() -> None:
    def first_chart(bare: bool, cold: bool = False) -> Timing:
        page, began = visitor(browser), time.perf_counter()
        with server(bare, cold) as (url, pid):
            page.goto(url)
            wait_for_legend(page, 3)
            timing = Timing(time.perf_counter() - began, memory(pid))
            page.context.close()
            return timing

    header("Launch to first chart", "Bare page")
    with chromium() as browser:
        bare = median_of(5, partial(first_chart, True))
        for label, cold in (("Usual launch", False), ("Very first launch", True)):
            ours = median_of(3 if cold else 5, partial(first_chart, False, cold))
            row(label, ours, bare, f"{ours.seconds / bare.seconds:.2f} times as long")


def redraws(page: Page, url: str, pid: int) -> tuple[Timing, Timing]:
    """To the chart, and to the finished page.

    Five settings in turn are more than the page remembers, so each is a new fit.
    """
    page.goto(url)
    wait_for_legend(page, 3)
    seconds = []
    for states in (2, 4, 5, 6, 3) * 3:
        settle(page)
        button = page.get_by_role("radio", name=str(states), exact=True).element_handle()
        began = time.perf_counter()
        button.evaluate("button => button.click()")
        wait_for_legend(page, states)
        chart = time.perf_counter() - began
        page.wait_for_function(f"!!document.querySelector({FINISHED!r})", polling=10)
        seconds.append((chart, time.perf_counter() - began))
    chart, finished = map(statistics.median, zip(*seconds[5:], strict=True))
    return Timing(chart, memory(pid)), Timing(finished, memory(pid))


def pages() -> None:
    def report(label: str, ours: Timing) -> None:
        row(label, ours, bare, f"{ours.seconds / bare.seconds:.1f} times as long")

    header("In a running dashboard", "Bare page's rerun")
    with chromium() as browser:
        with server(bare=True) as address:
            _, bare = redraws(visitor(browser), *address)
        with server(bare=False) as (url, pid):
            chart, finished = redraws(page := visitor(browser), url, pid)
            report("A changed setting, to the chart", chart)
            report("A changed setting, to the finished page", finished)
            for name, headline in PAGES.items():
                settle(page)
                began = time.perf_counter()
                page.get_by_role("link", name=name).evaluate("link => link.click()")
                text = "document.querySelector('[data-testid=stMain]').textContent"
                arrived = f"document.title.startsWith({name!r}) && {text}.includes({headline!r})"
                page.wait_for_function(arrived, polling=10)
                report(f"{name}, to its headline", Timing(time.perf_counter() - began, memory(pid)))
                page.wait_for_selector(FINISHED)
                report(f"{name}, to its end", Timing(time.perf_counter() - began, memory(pid)))


def million() -> None:
    header("Upload to chart", "Bare page")
    frame = simulate(1_000_000, (0.0002, 0.0005, 0.0012), stay=0.998, freq="min")
    frame = frame.assign(Open=frame["price"], High=frame["price"], Low=frame["price"])
    drawn = "document.querySelector('.js-plotly-plot')?.layout?.xaxis?.range?.[1]?.toString()"
    with chromium() as browser, tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.drop(columns="state").rename(columns={"price": "Close"}).to_csv(file.name)
        timings = []
        for bare in (False, True):
            with server(bare) as (url, pid):
                page = visitor(browser)
                page.goto(url)
                wait_for_legend(page, 3)
                settle(page)
                before = page.evaluate(drawn)
                if not bare:
                    page.get_by_role("radio", name="Upload").click()
                    settle(page)
                began = time.perf_counter()
                page.locator("input[type=file]").set_input_files(file.name)
                page.wait_for_function(f"({drawn} ?? {before!r}) !== {before!r}", polling=50)
                seconds = time.perf_counter() - began
                settle(page)
                timings.append(Timing(seconds, memory(pid)))
                page.context.close()
        row("1,000,000 minute bars", *timings, f"the bare page takes {timings[1].megabytes:.0f} MB")


def crowd() -> None:
    """Twenty visitors for a minute. Each checks every reading against its own data's."""
    frames = [simulate(1500 + 100 * seed, seed=seed) for seed in range(20)]
    expect.set_options(timeout=120_000)
    with chromium() as browser, server(bare=False) as (url, pid):
        tabs = [visitor(browser) for _ in frames]
        for number, (page, frame) in enumerate(zip(tabs, frames, strict=True)):
            page.goto(f"{url}/?source=Upload")
            file = {"name": "prices.csv", "mimeType": "text/csv", "buffer": as_csv(frame)}
            page.locator("input[type=file]").set_input_files(file)
            expect(page.get_by_text(f"{1500 + 100 * number:,} daily rows")).to_be_visible()
        began, levels = time.monotonic(), []
        while time.monotonic() - began < 60:
            counts = [2 + (number + len(levels)) % 5 for number in range(len(tabs))]
            for page, states in zip(tabs, counts, strict=True):
                page.get_by_role("radio", name=str(states), exact=True).dispatch_event("click")
            for page, frame, states in zip(tabs, frames, counts, strict=True):
                own = regimes.detect(as_prices(frame), states)
                seen = [name for name in own.states.names if name in set(own.table["regime"])]
                expect(page.locator(".js-plotly-plot").first.locator(".legendtext")).to_have_text(
                    [*seen, "Data notice"]
                )
                expect(page.get_by_text(f"Reading on {own.current.date}")).to_be_visible()
                expect(page.get_by_test_id("stException")).to_have_count(0)
            levels.append(memory(pid, "VmRSS"))
        print(
            f"\n20 tabs for a minute: {20 * len(levels)} readings, each of its own upload, "
            f"and no error. Memory was {levels[len(levels) // 2]:.0f} MB midway, "
            f"{levels[-1]:.0f} MB at the end and {memory(pid):.0f} MB at its peak."
        )


if __name__ == "__main__":
    main(launch, pages, million, crowd)
