"""Why a ticker has no prices, and what the user can do about it."""

from regimes.errors import InputError

_EXAMPLES = "such as SPY, ^GSPC, BRK-B, SAP.DE or 600519.SS"


class UnknownSymbol(InputError):
    """The text is no symbol, or Yahoo has no prices for it."""


class RateLimited(InputError):
    """Yahoo refuses further requests for now."""


class NoNetwork(InputError):
    """No answer came from Yahoo."""


class YahooFailure(InputError):
    """Yahoo answered with something other than prices."""


def not_a_symbol(text: str) -> UnknownSymbol:
    return UnknownSymbol(f"{text[:40]!r} is not a Yahoo symbol. Enter one {_EXAMPLES}.")


def unknown(symbol: str) -> UnknownSymbol:
    return UnknownSymbol(
        f"Yahoo Finance has no prices for {symbol}. It may be misspelt or delisted. "
        f"Use Yahoo's spelling, with its suffix for exchanges outside the US, {_EXAMPLES}."
    )


def rate_limited(symbol: str) -> RateLimited:
    return RateLimited(
        f"Yahoo Finance is limiting requests, so {symbol} was not fetched. "
        "Wait a few minutes and try again, or use a price file."
    )


def unreachable(symbol: str) -> NoNetwork:
    return NoNetwork(
        f"Yahoo Finance could not be reached to fetch {symbol}. "
        "Check the internet connection and any proxy, or use a price file."
    )


def unusable(symbol: str, status: int | None) -> YahooFailure:
    detail = f" (HTTP {status})" if status and status >= 400 else ""
    return YahooFailure(
        f"Yahoo Finance gave no usable answer for {symbol}{detail}. Try again later, or use a "
        "price file. If this lasts, run: pip install --upgrade yfinance"
    )
