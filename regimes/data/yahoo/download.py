"""One symbol's history from Yahoo's chart service, through yfinance."""

import logging
from contextlib import suppress
from time import monotonic, sleep
from typing import Any

import pandas as pd

from regimes.data.yahoo import failures
from regimes.data.yahoo.reply import Reply, read_reply
from regimes.errors import InputError

# Seconds to connect, and further seconds to finish. On a network that drops packets, yfinance waits
# out the first up to three times: for two cookie services, then for the prices.
TIMEOUT = (4, 6)
RETRY_PAUSE_SECONDS = 1

# Without a handler, Python prints yfinance's warnings on stderr beside our own message.
logging.getLogger("yfinance").addHandler(logging.NullHandler())


def download(symbol: str) -> Reply:
    """The full daily history. A fault that may pass gets a second attempt."""
    import yfinance  # Slow to import, and most runs never need it.

    # By default yfinance turns most failures into an empty frame, which hides the cause.
    yfinance.config.debug.hide_exceptions = False
    began = monotonic()
    try:
        return _attempt(symbol)
    except (failures.NoNetwork, failures.YahooFailure):
        if monotonic() - began > 1.1 * sum(TIMEOUT):  # more than one request has timed out already
            raise
    sleep(RETRY_PAUSE_SECONDS)
    return _attempt(symbol)


class _Connection:
    """yfinance's shared connection, keeping the response, whose status its errors leave out."""

    response: Any = None

    def get(self, **request: Any) -> Any:
        from yfinance.data import YfData

        self.response = YfData().get(**request)
        return self.response


def _attempt(symbol: str) -> Reply:
    from yfinance.scrapers.history import PriceHistory

    connection, asked = _Connection(), pd.Timestamp.now("UTC")
    # Ticker.history would first ask for the time zone, and take any refusal for a delisting. The
    # zone given here only serves to read a start or an end; the bars get the one in the reply.
    chart = PriceHistory(connection, symbol, "UTC")
    try:
        history = chart.history(period="max", auto_adjust=False, timeout=TIMEOUT)
        reply = read_reply(history, chart.get_history_metadata(), asked)
    except Exception as error:  # An unexpected answer can raise anything from yfinance's parsing.
        raise _explain(error, connection.response, symbol) from error
    if reply.bars.empty:
        raise failures.unknown(symbol)
    return reply


def _explain(error: Exception, response: Any, symbol: str) -> InputError:
    from yfinance.exceptions import YFPricesMissingError, YFRateLimitError

    status = None if response is None else response.status_code
    if isinstance(error, YFRateLimitError) or status == 429:
        return failures.rate_limited(symbol)
    if response is None and isinstance(error, OSError):
        return failures.unreachable(symbol)
    if isinstance(error, YFPricesMissingError) and _denies_having_prices(response):
        return failures.unknown(symbol)
    return failures.unusable(symbol, status)


def _denies_having_prices(response: Any) -> bool:
    """yfinance reports missing prices for any JSON without them, a server's error included."""
    with suppress(KeyError, TypeError):
        chart = response.json()["chart"]
        if error := chart["error"]:
            return error["code"] == "Not Found" or "Data doesn't exist" in error["description"]
        return bool(chart["result"])
    return False
