"""A ticker's prices for a page."""

from time import time

import streamlit as st

from regimes.data.history.extras import MOST_EXTRAS
from regimes.data.history.prices import Prices
from regimes.data.yahoo import NoNetwork, RateLimited, YahooFailure, fetch_prices
from regimes.ui.memory import remember
from regimes.ui.widgets import problem

_SECONDS_BETWEEN_LOOKS = 300  # at the download cache, which decides when Yahoo is asked again


def fetched(ticker: str) -> Prices:
    """Ends the page if Yahoo cannot be reached."""
    try:
        with st.spinner("Fetching prices from Yahoo Finance"):
            key = (ticker, time() // _SECONDS_BETWEEN_LOOKS)
            return remember("ticker", key, lambda: fetch_prices(ticker), MOST_EXTRAS + 2)
    except (NoNetwork, RateLimited, YahooFailure) as error:
        problem(str(error))
        st.button("Try again", icon=":material/refresh:")  # a failure is never remembered
        st.stop()
