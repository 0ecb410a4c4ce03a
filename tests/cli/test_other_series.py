"""Returns, outside series and another market's regimes, on the command line."""

import html
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from markets import as_csv, simulate
from regimes.cli import main

MARKET = simulate(1100)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gains = 100 * MARKET["price"].pct_change()
    gauge = MARKET["state"].ewm(3).mean() - 0.5
    Path("market.csv").write_bytes(as_csv(MARKET))
    gauge[4::5].rename("gauge").to_csv("weekly.csv")
    pd.DataFrame({"Mkt": gains, "Fund": gains / 2, "Gauge": gauge}).to_csv("returns.csv")


def result(capsys, command):
    assert main([*shlex.split(command), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_outside_series_come_from_a_file_a_column_or_a_ticker(capsys, yahoo):
    yahoo.add("^VIX", MARKET)
    extras = "--extra weekly.csv --extra Gauge,use=change --extra ticker=^VIX,use=log,lag=1"
    found = result(capsys, f"fit returns.csv --symbol Mkt --returns percent {extras}")
    assert found["returns"] == "percent"
    assert [(one["name"], one["lag_days"]) for one in found["extras"]] == [
        ("gauge", 7),
        ("Gauge_change", 0),
        ("^VIX_log", 1),
    ]


@pytest.mark.parametrize("market", ["Mkt", "market.csv", "returns.csv,symbol=Mkt,returns=percent"])
@pytest.mark.parametrize("command", ["fit", "backtest"])
def test_a_fund_in_a_markets_regimes(capsys, command, market):
    fund = "returns.csv --symbol Fund --returns percent --states 2"
    found = result(capsys, f"{command} {fund} --regimes-from {market}")
    assert [row["beta"] for row in found["by_regime"]] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("borrowing", ["", "--regimes-from Mkt,lag=1"])
def test_a_briefs_command_makes_the_same_brief(borrowing):
    extras = "--extra weekly.csv,lag=3 --extra Gauge --features none"
    command = f"fit returns.csv --symbol Fund --returns percent {extras} {borrowing}"
    assert main([*shlex.split(command), "--report", "first.html"]) == 0
    body = Path("first.html").read_text().partition("<body>")[2]
    assert "3 days after its date" in body
    again = html.unescape(re.findall(r"<code[^>]*>regimes (.*?)</code>", body)[-1])
    assert main(shlex.split(again)) == 0
    assert Path("brief.html").read_text().partition("<body>")[2] == body


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--extra returns.csv", '",column=" after it to one of: Mkt, Fund, Gauge'),
        ("--extra weekly.csv,lag=-1", "whole number"),
        ("--extra weekly.csv,use=log", "has no log"),
        ("--extra weekly.csv,lags=2", "no option lags"),
        ("--extra weekly.csv --save model.json", "prices alone"),
        ("--regimes-from market.csv --save model.json", "prices alone"),
        ("--extra absent.csv", "absent.csv"),
        ("--regimes-from returns.csv,symbol=Mkt", '",returns=" after it'),
        ("--extra weekly.csv,lag=2 --out weekly.csv", "also an input"),
    ],
)
def test_mistakes_are_named(capsys, options, cause):
    assert main(["fit", "market.csv", *shlex.split(options)]) == 2
    assert cause in capsys.readouterr().err
