"""The dashboard as a user gets it: built as a wheel, installed elsewhere, seen in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from network_guard import is_loopback

CHECKOUT = Path(__file__).parents[2]
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
# The first fit in a new installation compiles the kernels.
PATIENCE_SECONDS = 90


@pytest.fixture(scope="session")
def installed_command(tmp_path_factory):
    """The `regimes` script of an environment that holds the wheel and cannot see the checkout."""
    root = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", root]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    (wheel,) = root.glob("*.whl")

    environment = root / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", environment]
    subprocess.run([*pip, "install", "--no-index", "--no-deps", wheel], cwd=root, check=True)

    # Borrow this environment's dependencies. Python does not follow the .pth files inside a
    # borrowed folder, so an editable install of the checkout stays out of reach.
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    borrowed = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(borrowed))
    return shutil.which("regimes", path=paths["scripts"])


@pytest.fixture(scope="session")
def dashboard_url(installed_command, tmp_path_factory):
    """One server for all tests, started in an empty folder. To it, Yahoo is unreachable."""
    yield from _serve(installed_command, tmp_path_factory.mktemp("elsewhere"))


@pytest.fixture
def unvisited_url(installed_command, tmp_path):
    """A server that nobody has opened yet."""
    yield from _serve(installed_command, tmp_path)


def _serve(installed_command, folder):
    log = folder / "server.log"
    port = _free_port()
    with log.open("w") as output:
        server = subprocess.Popen(
            [installed_command, "--server.port", str(port), "--server.headless", "true"],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": "", "REGIMES_CACHE_DIR": str(folder / "cache")},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not _is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"The dashboard did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()
        print(log.read_text())


@pytest.fixture(scope="session", autouse=True)
def chromium():
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs one of {', '.join(CHROMIUM_NAMES)} on PATH")
    return path


# Not for the whole run: Playwright holds an event loop open in this thread while it lives.
@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def new_page(browser, dashboard_url):
    """Makes blank pages, each a new visitor, on which `goto("/")` opens the dashboard.

    Keywords go to Playwright's `new_context`, such as `color_scheme="dark"`. A request beyond
    loopback is blocked, and fails the test.
    """
    contexts, outside = [], []

    def block(route):
        outside.append(route.request.url)
        route.abort()

    def make(**options):
        defaults = {"base_url": dashboard_url, "viewport": {"width": 1440, "height": 1000}}
        context = browser.new_context(**defaults | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.route(_leaves_loopback, block)
        # A routed WebSocket stays unconnected unless its handler connects it.
        context.route_web_socket(_leaves_loopback, lambda route: outside.append(route.url))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not outside, f"The page tried to reach {outside}"


@pytest.fixture
def page(new_page):
    return new_page()


def _leaves_loopback(url):
    host = urlsplit(url).hostname
    return host is not None and not is_loopback(host)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
