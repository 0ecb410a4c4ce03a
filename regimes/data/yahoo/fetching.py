"""Tickers made into price histories, from the cache where it has them."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Lock

from regimes.data.history.assembly import assemble
from regimes.data.history.evidence import Evidence
from regimes.data.history.prices import Origin, Prices
from regimes.data.yahoo import cache, failures
from regimes.data.yahoo.download import download
from regimes.data.yahoo.payouts import repair_payouts
from regimes.data.yahoo.reply import Reply
from regimes.data.yahoo.scales import repair_splits, repair_units
from regimes.errors import InputError
from regimes.executors import in_order

CONCURRENT_FETCHES = 4

_MOST_UNANSWERED = 2  # in a row; one alone may be that symbol's own trouble
_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,31}")
# An ISIN has many listings, and yfinance would silently pick one.
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}[0-9]")


def fetch_prices(ticker: str) -> Prices:
    """The full daily history, adjusted for splits and dividends, on the exchange's own dates.

    Yahoo's known errors are repaired, each with a notice. While the exchange is open, the last bar
    is unfinished. A download is reused for an hour.
    """
    return _fetch(ticker, download)


def fetch_many(tickers: Iterable[str]) -> Iterator[tuple[str, Prices | InputError]]:
    """Each ticker as given and in order, with its prices or the reason that there are none.

    After a rate limit, or while Yahoo cannot be reached, no further download starts. Cached
    symbols still arrive, and the others get RateLimited or NoNetwork.
    """
    downloads = _Downloads()

    def attempt(ticker: str) -> tuple[str, Prices | InputError]:
        try:
            return ticker, _fetch(ticker, downloads.download)
        except InputError as error:
            return ticker, error

    # Alone at first: yfinance locks other threads out while it creates its SQLite file and asks
    # for a cookie, so their timeouts would add up.
    remaining = iter(tickers)
    for ticker in remaining:
        yield attempt(ticker)
        if downloads.answered:
            break
    with ThreadPoolExecutor(CONCURRENT_FETCHES) as pool:
        yield from in_order(pool, attempt, remaining, ahead=2 * CONCURRENT_FETCHES)


class _Downloads:
    """The downloads of one list, which stop once more of them would be in vain."""

    def __init__(self) -> None:
        self.answered = False
        self._limited = False
        self._unanswered = 0
        self._lock = Lock()

    def download(self, symbol: str) -> Reply:
        if self._limited:
            raise failures.rate_limited(symbol)
        if self._unanswered >= _MOST_UNANSWERED:
            raise failures.unreachable(symbol)
        try:
            reply = download(symbol)
        except InputError as error:
            self._record(error)
            raise
        self._record(None)
        return reply

    def _record(self, error: InputError | None) -> None:
        with self._lock:
            self._limited |= isinstance(error, failures.RateLimited)
            if isinstance(error, failures.NoNetwork):
                self._unanswered += 1
            else:
                self.answered, self._unanswered = True, 0


def _fetch(ticker: str, ask_yahoo: Callable[[str], Reply]) -> Prices:
    symbol = ticker.strip().upper()
    # yfinance puts a symbol into its URLs as it stands.
    if not _SYMBOL.fullmatch(symbol) or _ISIN.fullmatch(symbol):
        raise failures.not_a_symbol(ticker)
    reply = cache.load(symbol)
    if reply is None:
        reply = ask_yahoo(symbol)
        cache.store(symbol, reply)
    return _prices(symbol, reply)


def _prices(symbol: str, reply: Reply) -> Prices:
    bars, of_splits = repair_splits(reply.bars)
    bars, of_units = repair_units(bars, reply.currency)
    bars, of_payouts = repair_payouts(bars)
    evidence = Evidence(
        open=bars["open"].to_numpy(),
        high=bars["high"].to_numpy(),
        low=bars["low"].to_numpy(),
        close=bars["close"].to_numpy(),
        splits=bars["split"].mask(bars["split"] == 1).to_numpy(),
        adjusted=True,
        unfinished=reply.unfinished,
    )
    origin = Origin(symbol, "Adj Close", "Volume", symbol=symbol, currency=reply.currency or None)
    price, volume = bars["adjusted"].to_numpy(), bars["volume"].to_numpy()
    prices = assemble(bars.index, price, volume, origin, evidence)
    notices = (*of_splits, *of_units, *of_payouts, *prices.reading_notices)
    return replace(prices, reading_notices=notices)
