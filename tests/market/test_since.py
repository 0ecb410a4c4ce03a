"""Comparing a scan with the snapshot of an earlier one."""

import json
from pathlib import Path

import pandas as pd
import pytest

import regimes
from markets import ending_calm, simulate
from regimes.data.files.sources import Upload

FORMATS = Path(__file__).parents[1] / "formats"


def samples(*symbols):
    return {symbol: regimes.sample_prices(symbol).frame["price"] for symbol in symbols}


def by_symbol(scan):
    return {one["symbol"]: one for one in scan.to_dict()["results"]}


def test_a_year_replayed_week_by_week_flags_every_published_difference_and_no_other(tmp_path):
    prices = [regimes.sample_prices(symbol) for symbol in ("BAC", "RRC", "LLY", "PEP")]
    weeks, snapshot = pd.date_range("2021-12-27", periods=53, freq="7D"), tmp_path / "last.json"
    regimes.scan(prices, start="2018-01-01", end=weeks[0]).save(snapshot)
    reasons = []
    for week in weeks[1:]:
        published = json.loads(snapshot.read_text())["results"]
        then = {one["symbol"]: one["current"]["name"] for one in published}
        scan = regimes.scan(prices, start="2018-01-01", end=week, since=snapshot)
        for symbol, one in by_symbol(scan).items():
            assert (
                one["changed"] == (one["current"]["name"] != then[symbol]) == bool(one["reasons"])
            )
            assert one["published"]["prices_revised"] is False
            reasons += one["reasons"]
        scan.save(snapshot)
    assert {"new_prices"} <= set(reasons) <= {"new_prices", "refit"}


def test_a_refit_that_rewrites_the_past_is_flagged_although_the_regime_is_old():
    prices = samples("BAC")
    earlier = regimes.scan(prices, end="2022-11-07", plain=True)
    later = regimes.scan(prices, end="2022-11-14", plain=True, since=earlier)
    one = by_symbol(later)["BAC"]
    assert (one["previous_regime"], one["current"]["name"]) == ("Calm", "Turbulent")
    assert one["current"]["age"] > later.lookback
    assert (one["changed"], one["reasons"]) == (True, ["refit"])
    assert "A refit: 2022-11-07 now reads as Turbulent." in later.summary()


@pytest.fixture(scope="module")
def calm():
    return ending_calm(700)["price"]


@pytest.fixture(scope="module")
def published(calm):
    scan = regimes.scan({"A": calm})
    assert scan.results[0].current.name != "Turbulent"
    return scan


def falling(prices, days):
    dates = pd.date_range(prices.index[-1], periods=days + 1, freq="B")[1:]
    return pd.concat([prices, prices.iloc[-1] * pd.Series(0.93, dates).cumprod()])


def test_new_prices_are_told_from_revised_ones(calm, published):
    corrected = falling(calm[:-3], 3)
    cases = [
        (calm, [], False),
        (calm * 0.98, [], True),
        (falling(calm, 3), ["new_prices"], False),
        (
            falling(calm * 0.98, 3),
            ["new_prices"],
            True,
        ),  # as after a dividend
        (corrected, ["revised_prices"], True),
    ]
    for prices, reasons, revised in cases:
        scan = regimes.scan({"A": prices}, since=published)
        one = by_symbol(scan)["A"]
        assert (one["reasons"], one["published"]["prices_revised"]) == (reasons, revised)
        assert ("were revised: A" in scan.summary()) == revised
    assert one["previous_regime"] == published.results[0].current.name


def test_other_settings_are_named():
    prices = samples("AAPL", "KO", "XOM")
    scan = regimes.scan(prices, states=2, since=regimes.scan(prices, seed=0))
    assert scan.changes
    for one in scan.changes:
        assert by_symbol(scan)[one.symbol]["reasons"] == ["settings"]
    assert "Other settings (states)" in scan.summary()


def test_an_earlier_end_gives_older_prices_and_no_revision(calm):
    later = regimes.scan({"A": falling(calm, 3)})
    one = by_symbol(regimes.scan({"A": falling(calm, 3)}, end=calm.index[-1], since=later))["A"]
    assert (one["reasons"], one["published"]["prices_revised"]) == (["older_prices"], None)


def test_symbols_come_and_go_and_one_that_fails_is_held_over(calm):
    first = regimes.scan({"A": calm, "B": calm, "C": calm})
    second = regimes.scan({"A": calm, "B": calm[:5], "D": calm}, since=first)
    assert (second.added, second.removed, second.changes) == (["D"], ["B", "C"], [])
    for line in ("New in the list: D.", "Gone from the list: C.", "Read then, but not now: B."):
        assert line in second.summary()
    third = regimes.scan({"A": calm, "B": falling(calm, 3), "D": calm}, since=second)
    assert ([one.symbol for one in third.changes], third.added, third.removed) == (["B"], [], [])


@pytest.mark.parametrize("name", ["scan-0.1.0.json", "scan-v1.json"])
def test_every_format_ever_written_is_still_read(name):
    """The files are of the sample stocks up to 2022-11-07. Never write them again."""
    stored = {one["symbol"]: one for one in json.loads((FORMATS / name).read_text())["results"]}
    scan = regimes.scan(samples(*stored), end="2022-12-28", since=FORMATS / name)
    assert 0 < len(scan.changes) < len(stored)
    for symbol, one in by_symbol(scan).items():
        assert one["changed"] == (one["current"]["state"] != stored[symbol]["current"]["state"])
        assert one["published"]["name"] == stored[symbol]["current"]["name"]
        assert one["published"]["prices_revised"] is False


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_snapshot_that_a_windows_shell_saved(encoding, calm, published):
    data = json.dumps(published.to_dict(), indent=2).replace("\n", "\r\n").encode(encoding)
    assert list(regimes.scan({"A": calm}, since=Upload("s.json", data)).differences) == ["A"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[:300], "cut short"),
        (lambda text: "[1]", "not the snapshot"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: text.replace("regimes-scan", "regimes-model"), "is a saved model, not"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer"),
        (lambda text: text.replace('"format_version": 1', '"format_version": "1"'), "damaged"),
        (lambda text: text.replace('"current"', '"now"'), "damaged: 'current' is missing"),
        (lambda text: text.replace('"date": "20', '"date": "x'), "damaged"),
        (lambda text: text.replace('"results": [', '"results": [3, '), "damaged"),
    ],
)
def test_an_unusable_snapshot_gets_a_clear_error(edit, message, published):
    data = edit(json.dumps(published.to_dict())).encode()
    with pytest.raises(regimes.InputError, match=f"s.json .*{message}"):
        regimes.scan(since=Upload("s.json", data))


@pytest.mark.parametrize("by_option", [True, False])
def test_a_snapshot_newer_than_the_prices_restates_no_date_that_was_not_read(by_option):
    prices = samples("BAC")["BAC"]["2015":]
    newer = regimes.scan({"BAC": prices}, end="2020-03-16")
    cut = {"BAC": prices if by_option else prices[:"2020-02-14"]}
    older = regimes.scan(cut, end="2020-02-14" if by_option else None, since=newer)
    one = by_symbol(older)["BAC"]
    assert one["reasons"] == ["older_prices"]
    assert (one["published"]["restated"], one["published"]["prices_revised"]) == (None, None)
    assert "these end on 2020-02-14, before the 2020-03-16 reading." in older.summary()
    assert "now reads" not in older.summary()


def test_regimes_that_turn_to_noise_raise_no_alert_and_those_that_become_clear_do(calm):
    walk = simulate(700, [0.01], seed=1)["price"]
    noise = regimes.scan({"a": walk}, since=regimes.scan({"a": calm}))
    assert not noise.changes
    assert "Regimes no longer clear: a." in noise.summary()
    clear = regimes.scan({"a": calm}, since=noise)
    assert by_symbol(clear)["a"]["changed"]
    assert "a: No clear regimes to Calm." in clear.summary()
