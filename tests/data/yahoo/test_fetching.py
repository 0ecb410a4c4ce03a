import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import regimes
from regimes.data.yahoo import (
    NoNetwork,
    RateLimited,
    UnknownSymbol,
    YahooFailure,
    cache,
    download,
    fetch_many,
)
from regimes.data.yahoo.fetching import CONCURRENT_FETCHES

OUTAGES = [
    ("offline", NoNetwork, "could not be reached"),
    ("dropped_packets", NoNetwork, "could not be reached"),
    ("json_500", YahooFailure, r"no usable answer for AAA \(HTTP 500\)"),
    ("invalid_crumb", YahooFailure, r"no usable answer for AAA \(HTTP 401\)"),
    ("proxy_404", YahooFailure, "no usable answer"),
    ("error_with_200", YahooFailure, "no usable answer"),
    ("rate_limit", RateLimited, "limiting requests"),
    ("server_error", YahooFailure, "no usable answer"),
    ("maintenance", YahooFailure, "no usable answer"),
    ("changed_format", YahooFailure, "no usable answer"),
]


@pytest.fixture
def frame():
    return regimes.sample_prices().frame.tail(300)


def test_a_download_and_its_cached_copy_equal_the_source(yahoo):
    source = regimes.sample_prices("nasdaq")
    yahoo.add("^IXIC", source.frame)
    downloaded = regimes.fetch_prices(" ^ixic ")
    yahoo.outage = "offline"
    cached = regimes.fetch_prices("^IXIC")
    pd.testing.assert_frame_equal(downloaded.frame, source.frame)
    assert downloaded.digest == cached.digest == source.digest
    assert downloaded.origin == cached.origin
    assert downloaded.origin.name == "^IXIC"


def test_prices_are_the_adjusted_ones(yahoo, frame):
    yahoo.add("KO", frame.assign(close=frame["price"] * np.linspace(1.1, 1, len(frame))))
    assert regimes.fetch_prices("KO").frame["price"].tolist() == frame["price"].tolist()


@pytest.mark.parametrize(
    ("symbol", "timezone", "opens"),
    [
        ("AIR.NZ", "Pacific/Auckland", "10:00:00"),
        ("7203.T", "Asia/Tokyo", "09:00:00"),
        ("M&M.NS", "Asia/Kolkata", "09:15:00"),
        ("EURUSD=X", "Europe/London", "00:00:00"),
        ("BTC-USD", "UTC", "00:00:00"),
    ],
)
def test_dates_are_the_exchanges_own(yahoo, frame, symbol, timezone, opens):
    yahoo.add(symbol, frame, timezone, opens)
    assert list(regimes.fetch_prices(symbol).frame.index) == list(frame.index)


def test_an_out_of_date_history_is_replaced_whole_after_a_split(yahoo, frame, monkeypatch):
    yahoo.add("AAA", frame.iloc[:-5])
    regimes.fetch_prices("AAA")
    after_split = frame.assign(price=frame["price"] / 4)
    yahoo.add("AAA", after_split)
    monkeypatch.setattr(cache, "MAX_AGE_SECONDS", 0)
    pd.testing.assert_frame_equal(regimes.fetch_prices("AAA").frame, after_split)


def test_an_unusable_cache_folder_does_not_break_a_fetch(yahoo, frame, cache_folder):
    (cache_folder / "yahoo").write_text("a file where the folder should be")
    yahoo.add("AAA", frame)
    assert len(regimes.fetch_prices("AAA").frame) == len(frame)


@pytest.mark.parametrize("ticker", ["", "..", "A/B", "A?b=1", "SPY QQQ", "A" * 99, "US0378331005"])
def test_text_that_is_no_symbol_never_reaches_yahoo(yahoo, ticker):
    with pytest.raises(UnknownSymbol, match="is not a Yahoo symbol"):
        regimes.fetch_prices(ticker)
    assert not yahoo.asked


@pytest.mark.parametrize("answer", [None, "no_data", "no_rows"])
def test_an_unknown_symbol_is_named(yahoo, answer):
    yahoo.outage_by_symbol["NOPE"] = answer
    with pytest.raises(UnknownSymbol, match="no prices for NOPE"):
        regimes.fetch_prices("nope")


def test_a_history_of_nulls_is_no_history(yahoo, frame):
    yahoo.add("AAA", frame * np.nan)
    with pytest.raises(UnknownSymbol, match="no prices for AAA"):
        regimes.fetch_prices("AAA")


@pytest.mark.parametrize(("outage", "kind", "words"), OUTAGES)
def test_each_outage_has_its_message_and_a_retry_recovers(yahoo, frame, outage, kind, words):
    yahoo.add("AAA", frame)
    yahoo.outage = outage
    with pytest.raises(kind, match=words):
        regimes.fetch_prices("AAA")
    yahoo.outage = None
    assert len(regimes.fetch_prices("AAA").frame) == len(frame)


@pytest.mark.parametrize("outage", [name for name, kind, _ in OUTAGES if kind is not RateLimited])
def test_a_passing_fault_is_retried_unasked(yahoo, frame, outage, monkeypatch):
    yahoo.add("AAA", frame)
    yahoo.outage = outage
    monkeypatch.setattr(download, "sleep", lambda _: setattr(yahoo, "outage", None))
    assert len(regimes.fetch_prices("AAA").frame) == len(frame)


@pytest.mark.parametrize("outage", [None, "rate_limit"])
def test_a_misspelling_or_a_rate_limit_is_not_retried(yahoo, outage, monkeypatch):
    pauses = []
    monkeypatch.setattr(download, "sleep", pauses.append)
    yahoo.outage = outage
    with pytest.raises((UnknownSymbol, RateLimited)):
        regimes.fetch_prices("NOPE")
    assert not pauses


def test_a_history_takes_one_request(yahoo, frame):
    yahoo.add("AAA", frame)
    regimes.fetch_prices("AAA")
    assert yahoo.asked == ["AAA"]


def test_the_consent_page_is_passed(yahoo, frame):
    yahoo.add("AAA", frame)
    yahoo.wants_consent = True
    assert len(regimes.fetch_prices("AAA").frame) == len(frame)
    assert not yahoo.wants_consent


def test_a_consent_page_that_cannot_be_passed_is_no_misspelling(yahoo, frame):
    yahoo.add("AAA", frame)
    yahoo.wants_consent, yahoo.takes_consent = True, False
    with pytest.raises(YahooFailure):
        regimes.fetch_prices("AAA")


@pytest.mark.parametrize("answered", [0, 1])
def test_dropped_packets_stop_a_list_after_a_few_symbols(yahoo, frame, answered):
    tickers = [f"S{number}" for number in range(20)]
    for ticker in [*tickers, "CACHED"]:
        yahoo.add(ticker, frame)
    regimes.fetch_prices("CACHED")
    yahoo.asked.clear()
    yahoo.outage_by_symbol = dict.fromkeys(tickers[answered:], "dropped_packets")
    outcomes = dict(fetch_many([*tickers, "CACHED"]))
    assert all(isinstance(outcomes[ticker], NoNetwork) for ticker in tickers[answered:])
    assert isinstance(outcomes["CACHED"], regimes.Prices)
    assert len(set(yahoo.asked)) <= (2 + CONCURRENT_FETCHES if answered else 2)


def test_a_silent_network_costs_a_list_only_a_few_timeouts(yahoo, monkeypatch):
    monkeypatch.setattr(download, "monotonic", lambda: yahoo.seconds_waited)
    yahoo.outage = "dropped_packets"
    assert len(list(fetch_many(f"S{number}" for number in range(20)))) == 20
    assert yahoo.seconds_waited <= 7 * download.TIMEOUT[0]


def test_one_silent_symbol_does_not_stop_a_list(yahoo, frame):
    yahoo.add("AAA", frame)
    yahoo.outage_by_symbol["SLOW"] = "dropped_packets"
    assert isinstance(dict(fetch_many(["SLOW", "AAA"]))["AAA"], regimes.Prices)


def test_yfinance_is_imported_only_for_a_download():
    check = "import sys, regimes.data.yahoo; print('yfinance' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"


def test_a_list_keeps_its_order_and_goes_on_after_failures(yahoo, frame):
    known = [f"s{number}" for number in range(12)]
    for number, ticker in enumerate(known):
        yahoo.add(ticker.upper(), frame.head(100 + number))
    yahoo.outage_by_symbol["DOWN"] = "server_error"
    tickers = ["NOPE", "not one", "DOWN", *known]
    outcomes = dict(fetch_many(tickers))
    assert list(outcomes) == tickers
    failures = [type(outcomes[ticker]) for ticker in tickers[:3]]
    assert failures == [UnknownSymbol, UnknownSymbol, YahooFailure]
    assert [len(outcomes[ticker].frame) for ticker in known] == list(range(100, 112))


def test_the_rest_of_a_list_is_fetched_four_at_a_time(yahoo, monkeypatch, frame):
    yahoo.add("AAA", frame)
    reply = download.download("AAA")
    together = threading.Barrier(4, timeout=30)
    threads = set()

    def meet(symbol):
        if symbol != "S0":
            threads.add(threading.get_ident())
            together.wait()
        return reply

    monkeypatch.setattr("regimes.data.yahoo.fetching.download", meet)
    assert len(list(fetch_many(f"S{number}" for number in range(13)))) == 13
    assert len(threads) == 4


def test_a_rate_limit_stops_requests_and_a_rerun_fetches_only_what_is_missing(yahoo, frame):
    missing = [f"S{number}" for number in range(12)]
    tickers = ["FIRST", *missing, "CACHED"]
    for ticker in tickers:
        yahoo.add(ticker, frame)
    regimes.fetch_prices("CACHED")
    yahoo.outage_by_symbol = dict.fromkeys(missing, "rate_limit")

    outcomes = dict(fetch_many(tickers))
    assert all(isinstance(outcomes[ticker], RateLimited) for ticker in missing)
    assert len(outcomes["FIRST"].frame) == len(outcomes["CACHED"].frame) == len(frame)
    assert len(set(yahoo.asked) & set(missing)) <= CONCURRENT_FETCHES

    yahoo.outage_by_symbol.clear()
    yahoo.asked.clear()
    assert all(isinstance(outcome, regimes.Prices) for _, outcome in fetch_many(tickers))
    assert set(yahoo.asked) == set(missing)


def test_the_first_download_ends_before_another_begins(yahoo, frame, monkeypatch):
    tickers, answer, overtaken = ["CACHED", "FIRST", "B", "C"], yahoo.request, threading.Event()
    for ticker in tickers:
        yahoo.add(ticker, frame)
    regimes.fetch_prices("CACHED")
    yahoo.asked.clear()

    def slow_for_the_first(method, url, **more):
        if url.endswith("FIRST"):
            overtaken.wait(0.1)
        elif url.endswith(("/B", "/C")):
            overtaken.set()
        return answer(method, url, **more)

    monkeypatch.setattr(yahoo, "request", slow_for_the_first)
    assert [ticker for ticker, _ in fetch_many(tickers)] == tickers
    assert yahoo.asked == sorted(yahoo.asked, key=lambda symbol: symbol != "FIRST")


def test_a_caller_who_stops_reading_stops_the_requests(yahoo):
    outcomes = fetch_many(f"S{number}" for number in range(100))
    next(outcomes)
    outcomes.close()
    assert len(set(yahoo.asked)) <= 2 * CONCURRENT_FETCHES
