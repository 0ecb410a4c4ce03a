"""Whom the server talks to, and what it keeps. Each server here notes and refuses outside calls."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from browsing import give, settle
from markets import as_csv, simulate

CHECKOUT = Path(__file__).parents[2]
GUARDED = """
import sys, network_guard
refuse = network_guard._refuse
network_guard._refuse = lambda target: (print("OUTSIDE", target, flush=True), refuse(target))
sys.addaudithook(network_guard._check_socket_event)
from regimes.cli import main
main()
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def serving(folder, *options, **environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / "server.log"
    paths = os.pathsep.join(map(str, [CHECKOUT, CHECKOUT / "tests" / "support"]))
    options = *options, f"--server.port={port}", "--server.headless=true"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-u", "-c", GUARDED, *options],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": paths} | environment,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        eventually(lambda: f":{port}" in log.read_text() and "URL" in log.read_text())
        yield port
    finally:
        server.kill()
        server.wait()
    assert not re.search("OUTSIDE|Traceback|ScriptRunContext", log.read_text()), log.read_text()


def admits(port, host, origin, path=""):
    """The names travel only in the headers: the socket is always to this machine."""
    with socket.create_connection(("127.0.0.1", port)) as loopback:
        try:
            with connect(f"ws://{host}{path}/_stcore/stream", sock=loopback, origin=origin):
                return True
        except InvalidStatus:
            return False


def test_only_its_own_pages_get_a_session_and_a_refusal_calls_nobody(tmp_path):
    with serving(tmp_path) as port:
        for host in (f"127.0.0.1:{port}", f"localhost:{port}", f"[::1]:{port}"):
            assert admits(port, host, f"http://{host}")
        assert not admits(port, f"rebound.invalid:{port}", f"http://rebound.invalid:{port}")
        assert not admits(port, f"127.0.0.1:{port}", "https://foreign.invalid")


def test_the_proxy_recipe_works_as_the_manual_gives_it(tmp_path):
    manual = (CHECKOUT / "docs" / "hosting.md").read_text(encoding="utf-8")
    options = shlex.split(re.search(r"^regimes (--.*)", manual, re.MULTILINE)[1])
    assert "proxy_set_header Host $http_host;" in manual
    with serving(tmp_path, *options) as port:
        assert admits(port, "regimes.example.com", "https://regimes.example.com", "/regimes")
        assert not admits(port, "regimes.example.com", "https://foreign.invalid", "/regimes")
        assert not admits(port, "rebound.invalid", "http://rebound.invalid", "/regimes")


@pytest.fixture(scope="module")
def dashboard_url(tmp_path_factory):
    """In place of the usual one: it has 3 MB for its tabs, and soon forgets a closed one."""
    folder = tmp_path_factory.mktemp("small")
    with serving(folder, "--server.disconnectedSessionTTL=4", REGIMES_MEMORY_MB="3") as port:
        yield f"http://127.0.0.1:{port}"


def uploaded_bytes(url):
    with urlopen(f"{url}/_stcore/metrics?families=cache_memory_bytes") as reply:
        counts = re.findall(r"UploadedFileManager.* (\d+)", reply.read().decode())
    return sum(map(int, counts))


def upload(page, data):
    page.goto("/?source=Upload&states=2")
    give(page, mine=data)
    expect(page.get_by_role("button", name="Download table")).to_be_attached()
    settle(page)


def test_a_closed_tab_is_let_go_though_nobody_else_comes(page, dashboard_url):
    upload(page, data := as_csv(simulate(600)))
    assert uploaded_bytes(dashboard_url) == len(data)
    page.close()
    eventually(lambda: not uploaded_bytes(dashboard_url))


def test_an_idle_tab_gives_way_and_is_told_so(new_page, dashboard_url):
    idle, newcomer, small = new_page(), new_page(), as_csv(simulate(600))
    upload(idle, small.replace(b"\n", b"," + b"n" * 6000 + b"\n"))
    upload(newcomer, small)
    eventually(lambda: uploaded_bytes(dashboard_url) == len(small))

    idle.get_by_role("link", name="Backtest").click()
    expect(idle.get_by_text("let go of its files")).to_be_visible()
    idle.get_by_role("button", name="Continue").click()
    expect(idle.get_by_text("Drop a price file")).to_be_visible()
    give(idle, again=small)
    expect(idle.get_by_role("heading", name="Backtest: again.csv")).to_be_visible()
    expect(idle).to_have_url(re.compile("states=2"))
