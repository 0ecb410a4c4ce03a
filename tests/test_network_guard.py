"""The guard sees simulated events here. No connection is attempted, even if it is broken."""

import sys

import pytest
from curl_cffi import Curl

from network_guard import OutsideConnection


@pytest.mark.parametrize(
    "event",
    [
        ("socket.connect", None, ("outside.invalid", 443)),
        ("socket.sendto", None, ("outside.invalid", 53)),
        ("socket.getaddrinfo", "outside.invalid", 443, 0, 0, 0),
    ],
)
def test_sockets_beyond_loopback_are_refused_and_recorded(event, refused_connections):
    with pytest.raises(OutsideConnection):
        sys.audit(*event)
    assert refused_connections.pop() == "outside.invalid"


@pytest.mark.parametrize(
    "address", [("127.0.0.1", 80), ("::1", 80, 0, 0), ("localhost", 80), "unix.sock"]
)
def test_local_addresses_pass(address, refused_connections):
    sys.audit("socket.connect", None, address)
    assert not refused_connections


def test_libcurl_is_refused(refused_connections):
    with pytest.raises(OutsideConnection):
        Curl().perform()
    assert "libcurl" in refused_connections.pop()
