"""A stand-in for Yahoo's servers, beneath the real yfinance code.

The responses have the shape of Yahoo's, as yfinance reads it. They are written by us, not recorded.
"""

import json
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
import requests
from curl_cffi.requests.exceptions import DNSError, Timeout

CHART_PATH = "/v8/finance/chart/"
CONSENT_URL = "https://consent.yahoo.com/v2/collectConsent?sessionId=session"
CONSENT_PAGE = """<html><body><form method="post" class="consent-form" action="">
<input type="hidden" name="csrfToken" value="token">
<input type="hidden" name="sessionId" value="session">
<button type="submit" name="agree" value="agree">Accept all</button>
<button type="submit" name="reject" value="reject">Reject all</button>
</form></body></html>"""


def _error(service, code, description):
    error = {"code": code, "description": description}
    return json.dumps({service: {"result": None, "error": error}})


NOT_FOUND = 404, _error("chart", "Not Found", "No data found, symbol may be delisted")
_NO_ROWS = {"meta": {}, "indicators": {"quote": [{}], "adjclose": [{}]}}
OUTAGES = {
    "rate_limit": (429, "Too Many Requests"),
    "server_error": (503, "<html><body>Service Unavailable</body></html>"),
    "json_500": (500, _error("chart", "Internal Server Error", "Server caught an exception")),
    "error_with_200": (200, _error("chart", "Internal Server Error", "Timed out")),
    "invalid_crumb": (401, _error("finance", "Unauthorized", "Invalid Crumb")),
    "proxy_404": (404, "<html><body>Blocked</body></html>"),
    "maintenance": (200, "<html><body>Will be right back</body></html>"),
    "changed_format": (200, '{"chart": {"result": [{}], "error": null}}'),
    "no_data": (400, _error("chart", "Bad Request", "Data doesn't exist for startDate = 1")),
    "no_rows": (200, json.dumps({"chart": {"result": [_NO_ROWS], "error": None}})),
}


class CannedYahoo(requests.Session):
    """Knows the symbols given to `add`, and no others.

    Set `outage` to "offline", "dropped_packets" or a key of OUTAGES to fail every request, or put
    one in `outage_by_symbol` to fail a single symbol. With `wants_consent`, requests lead to the
    consent page until its form is posted. `asked` lists the symbol of each chart request, and
    `seconds_waited` adds up the timeouts that a real network would have taken.
    """

    def __init__(self):
        super().__init__()
        self.outage = None
        self.outage_by_symbol = {}
        self.wants_consent = False
        self.takes_consent = True
        self.asked = []
        self.seconds_waited = 0
        self._charts = {}
        self._before_consent = None

    def add(self, symbol, frame, timezone="America/New_York", opens="09:30:00", **more):
        """Serve a frame like `Prices.frame`. See `chart` for the rest."""
        self._charts[symbol] = chart(symbol, frame, timezone, opens, **more)

    def request(self, method, url, data=None, timeout=None, **_):
        if url == CONSENT_URL and self.takes_consent and data["csrfToken"] == "token":
            self.wants_consent, url = False, self._before_consent or "https://finance.yahoo.com/"
        if self.wants_consent and urlsplit(url).path != "/v1/test/getcrumb":
            self._before_consent, url, (status, text) = url, CONSENT_URL, (200, CONSENT_PAGE)
        else:
            status, text = self._answer(urlsplit(url), timeout)
        response = requests.Response()
        response.url, response.status_code, response._content = url, status, text.encode()
        return response

    def _answer(self, url, timeout):
        symbol = url.path.removeprefix(CHART_PATH) if url.path.startswith(CHART_PATH) else None
        if symbol:
            self.asked.append(symbol)
        outage = self.outage_by_symbol.get(symbol, self.outage)
        if outage == "offline":
            raise DNSError("Could not resolve host")
        if outage == "dropped_packets":
            self.seconds_waited += np.ravel(timeout)[0]
            raise Timeout("Connection timed out")
        if outage:
            return OUTAGES[outage]
        if symbol in self._charts:
            return 200, json.dumps({"chart": {"result": [self._charts[symbol]], "error": None}})
        if symbol:
            return NOT_FOUND
        if url.hostname == "fc.yahoo.com":  # It only sets a cookie.
            return 404, "<html><body>Not Found</body></html>"
        return 200, "crumb" if url.path == "/v1/test/getcrumb" else ""


def chart(symbol, frame, timezone, opens, session=None, last_trade=None, live_row=None, **meta):
    """One result of the chart service.

    Beside "price", the adjusted close, and "volume", the frame may have "close", "open", "high",
    "low", "dividend", "gain" and "split". `session` is the current trading period's start and end,
    by default the last bar's. `live_row` is a (price, volume) that repeats the last day, stamped
    with `last_trade`. Other keywords replace fields of the metadata.
    """
    # Yahoo stamps a daily bar with the moment at which the exchange opened.
    moments = (frame.index + pd.Timedelta(opens)).tz_localize(timezone)
    start, end = session or (moments[-1], moments[-1] + pd.Timedelta(hours=6.5))
    last_trade = last_trade or min(end, pd.Timestamp.now("UTC"))
    stamps = moments.as_unit("s").asi8.tolist()
    close = frame.get("close", frame["price"])
    quote = {name: _with_nulls(frame.get(name, close)) for name in ("open", "high", "low", "close")}
    adjusted, volume = _with_nulls(frame["price"]), _with_nulls(frame["volume"])
    events = _events(frame, stamps)
    if live_row:
        stamps.append(int(last_trade.timestamp()))
        for prices in (*quote.values(), adjusted):
            prices.append(live_row[0])
        volume.append(live_row[1])
    periods = {"pre": (start, start), "regular": (start, end), "post": (end, end)}
    return {
        "meta": {
            "currency": "USD",
            "symbol": symbol,
            "instrumentType": "MUTUALFUND" if "gain" in frame else "EQUITY",
            "firstTradeDate": stamps[0],
            "regularMarketTime": int(last_trade.timestamp()),
            "regularMarketPrice": quote["close"][-1],
            "exchangeTimezoneName": timezone,
            "priceHint": 2,
            "currentTradingPeriod": {
                name: _period(*span, timezone) for name, span in periods.items()
            },
            "dataGranularity": "1d",
            "validRanges": ["1d", "5d", "1mo", "3mo", "6mo", "1y", "2y", "5y", "10y", "ytd", "max"],
            **meta,
        },
        "timestamp": stamps,
        **({"events": events} if events else {}),
        "indicators": {
            "quote": [{**quote, "volume": volume}],
            "adjclose": [{"adjclose": adjusted}],
        },
    }


def _period(start, end, timezone):
    local = start.tz_convert(timezone)
    return {
        "timezone": local.tzname(),
        "start": int(start.timestamp()),
        "end": int(end.timestamp()),
        "gmtoffset": int(local.utcoffset().total_seconds()),
    }


def _events(frame, stamps):
    events = {}
    for column, kind in {
        "dividend": "dividends",
        "gain": "capitalGains",
        "split": "splits",
    }.items():
        for stamp, value in zip(stamps, frame.get(column, ()), strict=False):
            if value > 0:
                ratio = {"numerator": value, "denominator": 1.0, "splitRatio": f"{value:g}:1"}
                fields = ratio if column == "split" else {"amount": value}
                events.setdefault(kind, {})[str(stamp)] = {**fields, "date": stamp}
    return events


def _with_nulls(column):
    return [None if np.isnan(value) else value for value in column.astype(float)]


@pytest.fixture
def yahoo(monkeypatch, tmp_path_factory):
    """A CannedYahoo that answers yfinance in this process, with nothing left from other tests."""
    from yfinance import cache, data

    cache.set_cache_location(str(tmp_path_factory.mktemp("yfinance")))
    monkeypatch.setattr(cache._CookieCacheManager, "_Cookie_cache", None)
    monkeypatch.setattr(data.SingletonMeta, "_instances", {})
    monkeypatch.setattr("regimes.data.yahoo.download.RETRY_PAUSE_SECONDS", 0)
    server = CannedYahoo()
    data.YfData(session=server)
    return server
