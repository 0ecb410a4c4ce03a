"""Holdings matched with their prices and exchange rates. One without prices is an error."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from regimes.data.history.answers import Splits
from regimes.data.history.prices import Prices
from regimes.data.holdings.holdings import Holdings, Line, Unit, holdings_of, listed
from regimes.data.listings import Listing
from regimes.data.parsing.currencies import main_unit
from regimes.data.yahoo import fetch_many
from regimes.errors import ChoiceNeeded, InputError, Notice

SAMPLE = {
    "AAPL": 0.15, "MSFT": 0.15, "JPM": 0.1, "XOM": 0.1, "JNJ": 0.1,
    "KO": 0.1, "WMT": 0.1, "MRK": 0.05, "HD": 0.05, "RRC": 0.05, "Cash": 0.05,
}  # fmt: skip
_PAIR = re.compile(r"[A-Z]{6}X?")
_MOST_REASONS = 3


class Unpriced(InputError):
    """Holdings that no source has. A page words the remedy in its own way."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(self.remedy("fetch"))

    def remedy(self, fetch: str) -> str:
        """With that option as the interface spells it."""
        return f"{self.cause} Add a file or a column of that name, or turn on {fetch} to ask Yahoo."


class HoldingQuestion(ChoiceNeeded):
    """What one file leaves open. An answer for all the files could misread the others."""

    def __init__(self, listing: Listing, asked: ChoiceNeeded) -> None:
        super().__init__(f"{listing.symbol}: {asked.question}", asked.option, asked.choices)
        self.file = listing.file or listing.symbol

    def __str__(self) -> str:
        return self.remedy(f"{self.option}, for {self.file} alone,")


@dataclass(frozen=True)
class Rate:
    """A history that, raised to `power`, is a currency's price in the portfolio's."""

    prices: Prices
    power: int


@dataclass(frozen=True, eq=False)
class Book:
    """`quoted_in` has the holdings whose currency is known, and `rates` those that differ."""

    holdings: Holdings
    prices: dict[str, Prices]
    currency: str | None
    quoted_in: dict[str, str]
    rates: dict[str, Rate]
    market: Prices | None  # whose regimes are used, if not the portfolio's own
    notices: tuple[Notice, ...]

    def answered(self, splits_by_digest: Mapping[str, Splits]) -> "Book":
        """With what the user has said about single histories' jumps."""
        if not splits_by_digest:
            return self
        prices = {
            s: one.answered(splits_by_digest.get(one.digest)) for s, one in self.prices.items()
        }
        held = (prices[symbol] for symbol, one in self.prices.items() if one is self.market)
        return replace(self, prices=prices, market=next(held, self.market))


def open_book(
    holdings: Holdings | None,
    listings: Iterable[Listing],
    *,
    regimes_from: str | Prices | None = None,
    currency: str | None = None,
    fetch: bool = False,
    also: Sequence[str] = (),
    splits_by_name: Mapping[str, Splits] | None = None,
) -> Book:
    """With no `holdings`, all symbols weigh the same. Those of `also` are held at zero.

    With `fetch`, whatever the listings lack comes from Yahoo.
    """
    notices = []
    if holdings is None:
        listings = list(listings)
        holdings = holdings_of([Line(x.symbol, 1 / len(listings)) for x in listings], Unit.WEIGHT)
        notices.append(Notice("holdings", "No holdings were given, so all weigh the same."))
    if not holdings.symbols:
        raise InputError("There is only cash. Add a holding, as in SPY=0.6,cash=0.4.")
    held = {key_of(symbol) for symbol in holdings.symbols}
    symbols = [*holdings.symbols, *dict.fromkeys(s for s in also if key_of(s) not in held)]
    named = [regimes_from] if isinstance(regimes_from, str) else []
    shelf = _Shelf(listings, [*symbols, *named], fetch)
    prices = shelf.take(symbols)
    for name, splits in (splits_by_name or {}).items():
        keys = shelf.keys_by_file.get(name) or {key_of(name)}
        if not (meant := [symbol for symbol in prices if key_of(symbol) in keys]):
            raise InputError(f"An answer is about {name}, which is no holding or holding's file.")
        prices |= {symbol: prices[symbol].answered(splits) for symbol in meant}
    market = regimes_from
    if isinstance(market, str):
        by_key = {key_of(symbol): one for symbol, one in prices.items()}
        market = by_key.get(key_of(market)) or shelf.take([market])[market]

    stated = {s: one.origin.currency or holdings.currencies.get(s) for s, one in prices.items()}
    quoted_in = {symbol: code for symbol, code in stated.items() if code}
    currency, foreign = _currencies(holdings, quoted_in, currency)
    rates = {code: shelf.rate(code, str(currency), names) for code, names in foreign.items()}
    if rates:
        converted = "; ".join(f"{listed(names)} from {code}" for code, names in foreign.items())
        message = (
            f"Converted to {currency} at each date's rate: {converted}. Cash, and prices that "
            f"state no currency, count as {currency}."
        )
        notices.append(Notice("currency", message))
    return Book(holdings, prices, currency, quoted_in, rates, market, (*holdings.notices, *notices))


def key_of(symbol: str) -> str:
    """Brokers, Yahoo and file names write one share as BRK.B, BRK-B and brk_b."""
    return re.sub(r"[\s./_=*-]", "", symbol).upper()


def _currencies(
    holdings: Holdings, quoted_in: dict[str, str], wanted: str | None
) -> tuple[str | None, dict[str, list[str]]]:
    """The portfolio's, by default the commonest; and each other one, with what is held in it."""
    if wanted is not None and not re.fullmatch("[A-Za-z]{3}", wanted):
        raise InputError(f"The currency must be a code such as USD, not {wanted!r}.")
    pairs = list(quoted_in.items())
    amounts = [(line.symbol, line.currency) for line in holdings.lines if line.currency]
    if holdings.unit is not Unit.WEIGHT and len({code for _, code in amounts}) > 1:
        pairs += amounts
    pairs = list(dict.fromkeys((symbol, main_unit(code)[0]) for symbol, code in pairs))
    counts = Counter(code for _, code in pairs)
    currency = wanted.upper() if wanted else max(counts, key=counts.__getitem__, default=None)
    others = [code for code in counts if code != currency]
    return currency, {other: [s for s, code in pairs if code == other] for other in others}


class _Shelf:
    """The listings that may be wanted. The rest are let go as they are read."""

    def __init__(self, listings: Iterable[Listing], wanted: list[str], fetch: bool) -> None:
        keys = set(map(key_of, wanted))
        self._fetch = fetch
        self._names: list[str] = []
        self._unreadable: dict[str, InputError] = {}
        self._exact: dict[str, Prices | InputError] = {}
        self._alike: dict[str, Prices | InputError] = {}
        self.keys_by_file: dict[str | None, set[str]] = {}
        for listing in map(_with_own_question, listings):
            self._names.append(listing.symbol)
            self.keys_by_file.setdefault(listing.file, set()).update(_keys(listing))
            if isinstance(listing.prices, InputError):
                self._unreadable[listing.symbol] = listing.prices
            for key in _keys(listing):
                if key in keys or _PAIR.fullmatch(key):
                    self._exact[listing.symbol] = listing.prices
                    self._alike.setdefault(key, listing.prices)

    def take(self, symbols: list[str]) -> dict[str, Prices]:
        found = {s: self._exact.get(s) or self._alike.get(key_of(s)) for s in symbols}
        if self._fetch:
            found.update(fetch_many([symbol for symbol, one in found.items() if one is None]))
        if missing := [symbol for symbol, one in found.items() if one is None]:
            if len(self._unreadable) == len(self._names) > 0:  # such as the one wide file
                raise self._unreadable[self._names[0]]
            given = (
                f" The prices given are those of {listed(self._names, 8)}." if self._names else ""
            )
            unread = (
                f" {listed([*self._unreadable])} could not be read." if self._unreadable else ""
            )
            raise Unpriced(f"There are no prices for {listed(missing, 8)}.{given}{unread}")
        if failed := {s: one for s, one in found.items() if isinstance(one, InputError)}:
            for error in failed.values():
                if isinstance(error, HoldingQuestion):
                    raise error
            reasons = [f"{symbol}: {error}" for symbol, error in failed.items()][:_MOST_REASONS]
            raise InputError(" ".join([f"There are no prices for {listed([*failed])}.", *reasons]))
        return {symbol: one for symbol, one in found.items() if isinstance(one, Prices)}

    def rate(self, code: str, currency: str, holders: list[str]) -> Rate:
        for pair, power in ((code + currency, 1), (currency + code, -1)):
            if isinstance(given := self._alike.get(pair) or self._alike.get(f"{pair}X"), Prices):
                return Rate(given, power)
        ticker, reason = f"{code}{currency}=X", ""
        for _, fetched in fetch_many([ticker] if self._fetch else []):
            if isinstance(fetched, Prices):
                return Rate(fetched, 1)
            reason = f" {fetched}"
        raise InputError(
            f"The currencies differ: {code} for {listed(holders)}, and {currency} for the "
            f"portfolio. To convert, add a file named {code}{currency} or the ticker {ticker}."
            + reason
        )


def _with_own_question(listing: Listing) -> Listing:
    if isinstance(listing.prices, ChoiceNeeded):
        return replace(listing, prices=HoldingQuestion(listing, listing.prices))
    return listing


def _keys(listing: Listing) -> Iterator[str]:
    yield key_of(listing.symbol)
    if isinstance(listing.prices, Prices) and not listing.prices.origin.symbols:
        yield key_of(re.sub(r"(\.[A-Za-z]{2,7})?(\.gz|\.zip)?$", "", listing.prices.origin.name))
