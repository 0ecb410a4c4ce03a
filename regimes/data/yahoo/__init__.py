"""Adjusted daily prices from Yahoo Finance."""

from regimes.data.yahoo.failures import NoNetwork, RateLimited, UnknownSymbol, YahooFailure
from regimes.data.yahoo.fetching import fetch_many, fetch_prices

__all__ = [
    "NoNetwork",
    "RateLimited",
    "UnknownSymbol",
    "YahooFailure",
    "fetch_many",
    "fetch_prices",
]
