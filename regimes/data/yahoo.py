"""Adjusted daily prices from Yahoo Finance."""

import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

import pandas as pd

from regimes.data import yahoo_cache
from regimes.data.assembly import assemble
from regimes.data.history import Origin, Prices
from regimes.errors import InputError

CONCURRENT_FETCHES = 4

_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,31}")
# yfinance would search for an ISIN and silently pick one of its listings.
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}[0-9]")
_EXAMPLES = "such as SPY, ^GSPC, BRK-B, SAP.DE or 600519.SS"

# Without a handler, Python prints yfinance's warnings on stderr beside our own message.
logging.getLogger("yfinance").addHandler(logging.NullHandler())


class UnknownSymbol(InputError):
    """The text is no symbol, or Yahoo has no prices for it."""


class RateLimited(InputError):
    """Yahoo refuses further requests for now."""


class NoNetwork(InputError):
    """No answer came from Yahoo."""


class YahooFailure(InputError):
    """Yahoo answered with something other than prices."""


def fetch_prices(ticker: str) -> Prices:
    """The full daily history, adjusted for splits and dividends, on the exchange's own dates.

    While the exchange is open, the last bar is unfinished. A download is reused for an hour.
    """
    return _fetch(ticker, _download)


def fetch_many(tickers: Iterable[str]) -> Iterator[tuple[str, Prices | InputError]]:
    """Each ticker as given and in order, with its prices or the reason that there are none.

    After a rate limit no further download starts. Cached symbols still arrive, and the others
    get RateLimited.
    """
    begun, limited = Event(), Event()

    def download_unless_limited(symbol: str) -> pd.DataFrame:
        if limited.is_set():
            raise _rate_limited(symbol)
        begun.set()
        return _download(symbol)

    def attempt(ticker: str) -> tuple[str, Prices | InputError]:
        try:
            return ticker, _fetch(ticker, download_unless_limited)
        except InputError as error:
            if isinstance(error, RateLimited):
                limited.set()
            return ticker, error

    # A short queue keeps few histories in memory, and stops fetching when the caller stops reading.
    queue: deque[Future[tuple[str, Prices | InputError]]] = deque()
    with ThreadPoolExecutor(CONCURRENT_FETCHES) as pool:
        for ticker in tickers:
            if not begun.is_set():
                # The first download goes alone: while yfinance creates its SQLite files, it locks
                # other threads out.
                yield attempt(ticker)
                continue
            queue.append(pool.submit(attempt, ticker))
            if len(queue) == 2 * CONCURRENT_FETCHES:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()


def _fetch(ticker: str, download: Callable[[str], pd.DataFrame]) -> Prices:
    symbol = _checked_symbol(ticker)
    history = yahoo_cache.load(symbol)
    if history is None:
        history = download(symbol)
        yahoo_cache.store(symbol, history)
    origin = Origin(symbol, price_column="Adj Close", volume_column="Volume", symbol=symbol)
    return assemble(
        history.index, history["price"].to_numpy(float), history["volume"].to_numpy(float), origin
    )


def _checked_symbol(ticker: str) -> str:
    """yfinance puts a symbol into its URLs as it stands."""
    symbol = ticker.strip().upper()
    if not _SYMBOL.fullmatch(symbol) or _ISIN.fullmatch(symbol):
        raise UnknownSymbol(f"{ticker[:40]!r} is not a Yahoo symbol. Enter one {_EXAMPLES}.")
    return symbol


def _download(symbol: str) -> pd.DataFrame:
    import yfinance  # Slow to import, and most runs never need it.

    # By default yfinance turns most failures into an empty frame, which hides the cause.
    yfinance.config.debug.hide_exceptions = False
    try:
        bars = yfinance.Ticker(symbol).history(period="max", auto_adjust=False, actions=False)
    except Exception as error:  # An unexpected answer can raise anything from yfinance's parsing.
        # yfinance memoises error pages too, so a retry would fail without asking Yahoo.
        yfinance.data.YfData.cache_get.cache_clear()
        raise _explain(error, symbol) from error
    if bars.empty:
        raise _unknown(symbol)
    history = pd.DataFrame({"price": bars["Adj Close"], "volume": bars["Volume"]}, dtype=float)
    return history.tz_localize(None).rename_axis("date")


def _explain(error: Exception, symbol: str) -> InputError:
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    # When the chart service does not know a symbol, yfinance asks the quote service, whose
    # refusal is then the error that we see.
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, YFTickerMissingError) or status in (401, 404):
        return _unknown(symbol)
    if isinstance(error, YFRateLimitError):
        return _rate_limited(symbol)
    # HTTP clients raise OSError for a bad status and, with ValueError, for a page that is no JSON.
    if isinstance(error, OSError) and not isinstance(error, ValueError) and not status:
        return NoNetwork(
            f"Yahoo Finance could not be reached to fetch {symbol}. "
            "Check the internet connection and any proxy, or use a price file."
        )
    return YahooFailure(
        f"Yahoo Finance gave no usable answer for {symbol}. Try again later, or use a price file. "
        "If this lasts, run: pip install --upgrade yfinance"
    )


def _unknown(symbol: str) -> UnknownSymbol:
    return UnknownSymbol(
        f"Yahoo Finance has no prices for {symbol}. It may be misspelt or delisted. "
        f"Use Yahoo's spelling, with its suffix for exchanges outside the US, {_EXAMPLES}."
    )


def _rate_limited(symbol: str) -> RateLimited:
    return RateLimited(
        f"Yahoo Finance is limiting requests, so {symbol} was not fetched. "
        "Wait a few minutes and try again, or use a price file."
    )
