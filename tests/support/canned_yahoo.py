"""A stand-in for Yahoo's servers, beneath the real yfinance code.

The responses hold the fields that yfinance reads. They are written by us, not recorded.
"""

import json
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
import requests
from curl_cffi.requests.exceptions import DNSError

CHART_PATH = "/v8/finance/chart/"
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
OUTAGES = {
    "rate_limit": (429, "Too Many Requests"),
    "server_error": (503, "<html><body>Service Unavailable</body></html>"),
    "maintenance": (200, "<html><body>Will be right back</body></html>"),
    "changed_format": (200, '{"chart": {"result": [{}], "error": null}}'),
}


class CannedYahoo(requests.Session):
    """Knows the symbols given to `add`, and no others.

    Set `outage` to "offline" or a key of OUTAGES to fail every request, or put one in
    `outage_by_symbol` to fail a single symbol. `asked` lists the symbol of each chart request.
    """

    def __init__(self):
        super().__init__()
        self.outage = None
        self.outage_by_symbol = {}
        self.quote_status = 200
        self.asked = []
        self._charts = {}

    def add(self, symbol, frame, timezone="America/New_York", opens="09:30:00"):
        """Serve a frame like `Prices.frame`. An optional "close" column is the unadjusted price."""
        # Yahoo stamps a daily bar with the moment at which the exchange opened.
        moments = (frame.index + pd.Timedelta(opens)).tz_localize(timezone)
        quote = dict.fromkeys(
            ("open", "high", "low", "close"), _with_nulls(frame.get("close", frame["price"]))
        )
        self._charts[symbol] = {
            "meta": {
                "currency": "USD",
                "instrumentType": "EQUITY",
                "exchangeTimezoneName": timezone,
                "validRanges": ["1d", "max"],
            },
            "timestamp": moments.as_unit("s").asi8.tolist(),
            "indicators": {
                "quote": [{**quote, "volume": _with_nulls(frame["volume"])}],
                "adjclose": [{"adjclose": _with_nulls(frame["price"])}],
            },
        }

    def request(self, method, url, **_):
        status, text = self._answer(urlsplit(url).path)
        response = requests.Response()
        response.url, response.status_code, response._content = url, status, text.encode()
        return response

    def _answer(self, path):
        symbol = path.removeprefix(CHART_PATH) if path.startswith(CHART_PATH) else None
        if symbol:
            self.asked.append(symbol)
        outage = self.outage_by_symbol.get(symbol, self.outage)
        if outage == "offline":
            raise DNSError("Could not resolve host")
        if outage:
            return OUTAGES[outage]
        if symbol in self._charts:
            return 200, json.dumps({"chart": {"result": [self._charts[symbol]], "error": None}})
        if symbol:
            return 404, json.dumps({"chart": {"result": None, "error": NOT_FOUND}})
        if path == "/v7/finance/quote":
            return self.quote_status, json.dumps({"quoteResponse": {"result": [], "error": None}})
        return 200, "crumb" if path == "/v1/test/getcrumb" else ""


def _with_nulls(column):
    return [None if np.isnan(value) else value for value in column.astype(float)]


@pytest.fixture
def yahoo(monkeypatch, tmp_path_factory):
    """A CannedYahoo that answers yfinance in this process, with nothing left from other tests."""
    from yfinance import base, cache, data

    cache.set_cache_location(str(tmp_path_factory.mktemp("yfinance")))
    monkeypatch.setattr(cache._TzCacheManager, "_tz_cache", None)
    monkeypatch.setattr(cache._CookieCacheManager, "_Cookie_cache", None)
    monkeypatch.setattr(base, "_tz_info_fetch_ctr", 0)
    monkeypatch.setattr(data.SingletonMeta, "_instances", {})
    server = CannedYahoo()
    data.YfData(session=server)
    return server
