"""Keeps every test on this machine: Python's sockets, libcurl and child processes.

With --live-yahoo the network is open, and only the tests marked `live_yahoo` run.
"""

import ipaddress
import os
import socket
import sys

import pytest
from curl_cffi import Curl

_refused = []


class OutsideConnection(RuntimeError):
    """Not an OSError, which the code under test would take for an ordinary lack of network."""


def pytest_addoption(parser):
    parser.addoption("--live-yahoo", action="store_true", help="run only the tests that call Yahoo")


def pytest_configure(config):
    config.addinivalue_line("markers", "live_yahoo: calls Yahoo, and runs only with --live-yahoo")
    if config.getoption("--live-yahoo") and os.environ.get("CI"):
        raise pytest.UsageError("--live-yahoo is not for CI: Yahoo's API is for personal use.")


def pytest_collection_modifyitems(config, items):
    live = config.getoption("--live-yahoo")
    others = {item for item in items if bool(item.get_closest_marker("live_yahoo")) != live}
    config.hook.pytest_deselected(items=list(others))
    items[:] = [item for item in items if item not in others]


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refuse(target):
    _refused.append(target)
    raise OutsideConnection(f"Tests may not reach {target}. For Yahoo, use the `yahoo` fixture.")


def _check_socket_event(event, arguments):
    match event, arguments:
        case "socket.connect" | "socket.sendto" | "socket.sendmsg", (_, (str(host), *_)):
            pass
        case "socket.getaddrinfo" | "socket.gethostbyname", (str(host), *_):
            pass
        case _:
            return
    if not is_loopback(host):
        _refuse(host)


@pytest.fixture(scope="session", autouse=True)
def _close_the_network(pytestconfig):
    if pytestconfig.getoption("--live-yahoo"):
        yield
        return
    sys.addaudithook(_check_socket_event)
    with pytest.MonkeyPatch.context() as patch, socket.socket() as dead_end:
        # libcurl opens its sockets in C, where the audit hook cannot see them.
        patch.setattr(Curl, "perform", lambda *_, **__: _refuse("a host through libcurl"))

        # Child processes inherit no patches. They get a proxy whose port accepts nothing.
        dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        variables = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        for name, value in variables.items():
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        yield


@pytest.fixture(autouse=True)
def refused_connections():
    """Fails the test even if the code under test swallowed the refusal."""
    yield _refused
    targets = _refused.copy()
    _refused.clear()
    assert not targets, f"The test tried to reach {targets}"
