import html
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import regimes
from markets import as_csv, simulate, with_split
from regimes.cli import main

INSPECT_KEYS = {
    "rows", "first_date", "last_date", "last_price", "last_volume", "price_column",
    "volume_column", "symbols", "bars_per_year", "notices", "sheet", "date_column",
}  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.csv").write_bytes(as_csv(simulate(900)))


@pytest.fixture
def run(capsys):
    def parsed(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return parsed


def read_back(path):
    return pd.read_csv(path, parse_dates=["date"])


def test_inspect(run):
    Path("q.csv").write_text("Date,Close,Volume\n2020-01-03,2,0\n2020-01-02,1,5\n2020-01-01,0,5\n")
    result = run("inspect", "q.csv")
    assert result.keys() >= INSPECT_KEYS
    assert (result["sheet"], result["date_column"]) == (None, "Date")
    assert [result[key] for key in ("rows", "first_date", "last_price", "last_volume")] == [
        2,
        "2020-01-02",
        2,
        None,
    ]
    assert result["notices"][0]["kind"] == "nonpositive_price"
    assert result["notices"][0]["dates"] == ["2020-01-01"]


@pytest.mark.parametrize("model", ["gaussian", "student-t", "jump"])
def test_fit_gives_the_numbers_of_python(run, model):
    result = run("fit", "p.csv", "--states", "2", "--model", model, "--out", "out.csv")
    detection = regimes.detect(regimes.read_prices("p.csv"), states=2, model=model)
    assert result.keys() >= INSPECT_KEYS | {"converged", "states", "transition_matrix"}
    assert result["log_likelihood"] == detection.log_likelihood
    assert result["current"] == vars(detection.current)
    pd.testing.assert_frame_equal(read_back("out.csv"), detection.table, check_dtype=False)


def test_backtest_gives_the_numbers_of_python(run):
    result = run(
        "backtest", "p.csv", "--features", "risk", "--weights", "-1,.5,0", "--out", "out.csv"
    )
    expected = regimes.backtest(regimes.read_prices("p.csv"), features="risk", weights=(-1, 0.5, 0))
    assert result["strategies"] == {name: vars(one) for name, one in expected.strategies.items()}
    pd.testing.assert_frame_equal(read_back("out.csv"), expected.table, check_dtype=False)


def test_check(run):
    result = run("check", "p.csv", "--shuffles", "19", "--features", "daily")
    assert result["p_value"] == 0.05
    assert "all 19 shuffled" in result["verdict"]


def test_scan_agrees_with_fit_and_can_write_into_its_own_folder(run, yahoo):
    yahoo.add("SPY", simulate(500))
    for _ in range(2):
        result = run(
            "scan", ".", "--ticker", "SPY", "NOSUCH", "--out", "o.csv", "--report", "o.html"
        )
        assert [one["symbol"] for one in result["failures"]] == ["NOSUCH"]
    readings = {one["symbol"]: one["current"] for one in result["results"]}
    assert readings == {
        "p": run("fit", "p.csv")["current"],
        "SPY": run("fit", "--ticker", "SPY")["current"],
    }
    assert set(pd.read_csv("o.csv")["symbol"]) == {"p", "SPY"}


@pytest.mark.parametrize("command", ["inspect", "fit", "backtest", "check", "scan"])
def test_plain_output_keeps_notices_on_stderr(command, capsys):
    assert main([command, "p.csv"]) == 0
    printed = capsys.readouterr()
    assert "2004-06-11" in printed.out
    assert "Notice:" not in printed.out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit absent.csv", "Cannot open absent.csv"),
        ("fit p.csv --states 9", "from 2 to 6"),
        ("fit p.csv --features nope", "regimes fit --help"),
        ("fit p.csv --ticker SPY", "only one"),
        ("fit p.csv --out p.csv", "also an input"),
        ("scan . --out p.csv", "also an input"),
        ("fit p.csv --out absent/out.csv", "folder that exists"),
        ("fit wide.csv", "Set --symbol to one of: AAA, BBB"),
        ("backtest split.csv", "Set --splits to one of: adjust, keep"),
        ("backtest p.csv --weights 1,0", "3 weights"),
        ("scan absent.csv", "No symbol could be read"),
        ("fit --symbol AAA", "applies to files"),
    ],
)
def test_unusable_input_exits_with_2_and_one_message(line, words, capsys):
    Path("wide.csv").write_text("Date,AAA,BBB\n2020-01-02,1,2\n2020-01-03,2,3\n")
    Path("split.csv").write_bytes(as_csv(with_split(simulate(900), 850)))
    before = Path("p.csv").read_bytes()
    assert main(line.split()) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert words in printed.err
    assert Path("p.csv").read_bytes() == before


def test_an_interrupted_write_leaves_the_old_file(monkeypatch):
    Path("out.csv").write_text("good")
    write = Path.write_bytes

    def interrupt(path, data):
        write(path, data[:100])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupt)
    assert main(["fit", "p.csv", "--out", "out.csv"]) == 130
    assert Path("out.csv").read_text() == "good"
    assert len(list(Path().iterdir())) == 2


def test_the_command_in_a_brief_reproduces_it(run):
    Path("p.csv").rename("my prices.csv")
    options = ["--windows", "3,15", "--no-tame-volume", "--end", "2004-01-30", "--states", "2"]
    first = run("fit", "my prices.csv", *options, "--report", "brief.html")
    brief = Path("brief.html").read_text(encoding="utf-8")
    assert first["digest"] in brief
    command = html.unescape(re.findall("<code.*?>(regimes .*)</code>", brief)[-1])
    Path("brief.html").unlink()
    assert run(*shlex.split(command)[1:]) == first
    assert Path("brief.html").read_text(encoding="utf-8") == brief


def test_a_fit_loads_none_of_the_slow_libraries():
    script = (
        "import sys; from regimes.cli import main; main(['fit']); "
        "assert not {'streamlit', 'sklearn', 'plotly', 'yfinance'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_help_loads_no_library():
    script = (
        "import sys, contextlib; from regimes.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['fit', '--help'])\n"
        "assert not {'numpy', 'pandas', 'numba'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
