import os
import signal

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_csv, as_prices, simulate
from regimes.data.files.sources import Upload
from regimes.market.watchlist import turbulent_share


def uploads(count, rows=500):
    return [Upload(f"S{seed}.csv", as_csv(simulate(rows, seed=seed))) for seed in range(count)]


def test_each_reading_equals_a_single_fit_and_changes_use_no_hindsight():
    watchlist = regimes.scan(lookback=7)
    assert len(watchlist.results) == 20
    for one in watchlist.results:
        detection = regimes.detect(regimes.sample_prices(one.symbol))
        filtered = detection.filtered.argmax(axis=0)
        assert one.current == detection.current
        assert [one.state_before(bars) for bars in range(60)] == filtered[:-61:-1].tolist()
    changed = watchlist.table["changed"]
    assert changed.any()
    assert changed.is_monotonic_decreasing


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
