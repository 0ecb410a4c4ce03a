import os
import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_csv, as_prices, simulate
from regimes.data.files.sources import Upload
from regimes.market.watchlist.board import turbulent_share
from regimes.report.watchlist import watchlist_brief


def uploads(count, rows=500):
    return [Upload(f"S{seed}.csv", as_csv(simulate(rows, seed=seed))) for seed in range(count)]


@pytest.fixture(scope="module")
def sample():
    return regimes.scan(states=4, features="daily")


def test_one_sequence_of_calls_gives_the_regime_its_age_and_the_one_before(sample):
    assert len(sample.results) == 20
    for one in sample.results:
        detection = regimes.detect(regimes.sample_prices(one.symbol), 4, "daily")
        now, calls = one.current, np.array(one.names)[detection.filtered.argmax(axis=0)]
        assert now == detection.current
        assert set(calls[-now.age :]) == {now.name}
        assert calls[-now.age - 1] == now.previous != now.name
        assert pd.Timestamp(now.since) == detection.dates[-now.age]


def test_a_symbol_has_changed_exactly_when_its_age_is_within_the_lookback(sample):
    counts = []
    for lookback in (1, 2, 4, 5, 20, 60, 250):
        table = replace(sample, lookback=lookback).table
        assert table["changed"].equals(table["age"] <= lookback)
        assert table["changed"].is_monotonic_decreasing
        counts.append(table["changed"].sum())
    assert counts == sorted(counts)
    assert counts[0] < counts[-1]


def crashed(rows):
    frame = simulate(rows, volatilities=(0.005, 0.008), seed=3)
    frame.iloc[-2:, 0] *= [0.9, 0.8]
    return frame


def test_a_file_that_ended_years_before_the_rest_stands_apart():
    today = crashed(600)
    today.index = pd.date_range(end=pd.Timestamp.now().normalize(), periods=600, freq="B")
    old = today.set_axis(today.index - pd.Timedelta(weeks=6 * 52))
    watchlist = regimes.scan({"old": old["price"], "new": today["price"]})
    table = watchlist.table.set_index("symbol")
    assert table["age"].tolist() == [2, 2]
    assert table[["changed", "stale"]].to_dict("index") == {
        "new": {"changed": True, "stale": False},
        "old": {"changed": False, "stale": True},
    }
    assert watchlist.summary().startswith(
        "1 of 1 symbol changed regime in the last 5 bars. 1 is turbulent. 1 more is stale."
    )
    alone = regimes.scan(old["price"]).summary()
    assert alone.startswith(f"These prices end on {old.index[-1]:%Y-%m-%d}, not today.")
    assert "in the last" not in alone


def test_a_file_dated_in_the_future_makes_no_other_stale():
    frame = simulate(400)["price"]
    ahead = frame.set_axis(frame.index + pd.Timedelta(weeks=52 * 150))
    assert not regimes.scan({"a": frame, "b": ahead}).table["stale"].any()


def test_a_file_in_which_nothing_can_be_read_fails_once_and_is_named_once():
    random = np.random.default_rng(0)
    birds = pd.DataFrame(
        {
            "year": np.tile([2007, 2008, 2009], 40),
            "ticker": np.repeat([f"B{n}" for n in range(40)], 3),
            "bill": random.uniform(30, 50, 120),
            "wing": random.uniform(170, 230, 120),
        }
    )
    files = [Upload("birds.csv", birds.to_csv(index=False).encode()), Upload("void.csv", b"")]
    watchlist = regimes.scan([*files, *uploads(1)])
    assert [one.symbol for one in watchlist.failures] == ["birds", "void"]
    assert [watchlist.summary().count(name) for name in ("birds", "void")] == [1, 1]


def test_penguins_are_one_failure(shared_data):
    assert len(regimes.scan(shared_data / "tables/penguins.csv").failures) == 1


def test_the_symbols_that_fail_in_one_file_share_a_line():
    wide = pd.DataFrame({name: simulate(400)["price"] for name in ("AA", "BB", "CC")})
    wide.iloc[30:, 1:] = np.nan
    watchlist = regimes.scan(Upload("wide.csv", wide.to_csv().encode()))
    assert [one.symbol for one in watchlist.failures] == ["BB", "CC"]
    assert watchlist.summary().splitlines()[-1].startswith("In wide.csv, BB, CC: 3 states need")


def test_files_of_one_name_are_called_by_their_folders_and_wildcards_are_expanded(tmp_path):
    for seed, folder in enumerate(("us [1]", "eu")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.csv").write_bytes(as_csv(simulate(300, seed=seed)))
        (tmp_path / folder / "notes.txt").touch()
    watchlist = regimes.scan([tmp_path / "us [1]/*.csv", f"{tmp_path}/e?/*.csv"])
    assert [one.symbol for one in watchlist.results] == ["us [1]/p", "eu/p"]
    assert not watchlist.failures
    with pytest.raises(regimes.InputError, match="No price file matches"):
        regimes.scan(tmp_path / "*.xlsx")


def test_failures_are_listed_and_stop_nothing(tmp_path, yahoo):
    yahoo.add("SPY", simulate(500))
    (tmp_path / "good.csv").write_bytes(as_csv(simulate(500)))
    (tmp_path / "empty.csv").touch()
    (tmp_path / "short.csv").write_bytes(as_csv(simulate(30)))
    (tmp_path / ".DS_Store").touch()
    watchlist = regimes.scan(tmp_path, "nosuch, spy")
    assert [one.symbol for one in watchlist.results] == ["good", "SPY"]
    reasons = {one.symbol: str(one.error) for one in watchlist.failures}
    assert list(reasons) == ["empty", "short", "NOSUCH"]
    assert "empty" in reasons["empty"]
    assert "has 30" in reasons["short"]
    assert "no prices for NOSUCH" in reasons["NOSUCH"]


def test_wide_and_long_files_give_the_readings_of_separate_ones():
    wide = pd.DataFrame({f"S{seed}": simulate(500, seed=seed)["price"] for seed in range(3)})
    long = wide.melt(ignore_index=False, var_name="ticker", value_name="close")
    expected = regimes.scan(uploads(3), features="price").table.drop(columns="notices")
    for table in (wide, long):
        scanned = regimes.scan(Upload("all.csv", table.to_csv().encode())).table
        pd.testing.assert_frame_equal(scanned.drop(columns="notices"), expected)


def test_symbols_of_the_same_name_stay_apart():
    symbols = regimes.scan(uploads(1) * 3).table["symbol"]
    assert symbols.nunique() == 3


def test_markets_with_different_holidays_line_up_by_date():
    frames = {"a": simulate(500), "b": simulate(500, seed=1).iloc[100:-2].drop(index="2002-05-01")}
    watchlist = regimes.scan([Upload(name, as_csv(frame)) for name, frame in frames.items()])
    dates, states = watchlist.timeline()
    for one, row in zip(watchlist.ranked, states, strict=True):
        detection = regimes.detect(as_prices(frames[one.symbol]))
        filtered = detection.filtered.argmax(axis=0)
        expected = pd.Series(filtered, detection.dates).reindex(dates, method="ffill").fillna(-1)
        assert row.tolist() == expected.tolist()
    assert turbulent_share(np.array([[2, 2, 0], [-1, 0, 0]]), 3).tolist() == [1, 0.5, 0]


def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed():
    from distributed import Client, LocalCluster

    files = [*uploads(60), Upload("empty.csv", b"")]
    local = regimes.scan(files)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_midway(done):
            if done > 0.3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        remote = regimes.scan(files, scheduler=cluster.scheduler_address, progress=kill_midway)
    assert not victims
    pd.testing.assert_frame_equal(remote.table, local.table, check_exact=True)
    assert [str(one.error) for one in remote.failures] == [str(local.failures[0].error)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sources": []}, "list is empty"),
        ({"tickers": " "}, "list is empty"),
        ({"sources": uploads(2), "reading": [{}]}, "1 of 2 files"),
        ({"reading": {"symbol": "ZZZ"}}, "apply to files"),
    ],
)
def test_a_list_is_never_swapped_or_cut(arguments, cause):
    with pytest.raises(regimes.InputError, match=cause):
        regimes.scan(**arguments)


def test_a_file_without_the_symbol_is_a_failure():
    wide = pd.DataFrame({name: simulate(300)["price"] for name in ("AA", "ZZZ")})
    files = [Upload("wide.csv", wide.to_csv().encode()), *uploads(1)]
    watchlist = regimes.scan(files, reading={"symbol": "ZZZ"})
    assert [one.symbol for one in watchlist.results] == ["ZZZ"]
    assert [(one.symbol, "ZZZ" in str(one.error)) for one in watchlist.failures] == [("S0", True)]


def test_random_walks_have_no_clear_regimes_and_are_neither_changed_nor_turbulent():
    walks = {f"W{seed}": simulate(700, [0.01], seed=seed)["price"] for seed in range(1, 9)}
    watchlist = regimes.scan(walks | {"real": simulate(700)["price"]}, lookback=250)
    noise = [one for one in watchlist.results if one.current.noise]
    assert len(noise) == 8
    assert any(one.current.age <= 250 for one in noise)
    assert [one.symbol for one in watchlist.changes] == ["real"]
    assert set(watchlist.table["regime"]) <= {"Calm", "Normal", "Turbulent"}
    for text in (watchlist.summary(), watchlist_brief(watchlist, {}).decode()):
        assert "8 have no clear regimes." in text
        assert text.count("No clear regimes") == 8
    worst = [replace(one, current=replace(one.current, state=2)) for one in noise]
    real = replace(watchlist.ranked[0], current=replace(watchlist.ranked[0].current, state=0))
    assert "0 are turbulent" in replace(watchlist, results=(real, *worst)).summary()
    assert "No clear regimes in 1 symbol." in regimes.scan(walks["W1"]).summary()
