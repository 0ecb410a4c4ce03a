"""The `portfolio` command."""

import html
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import regimes
from portfolios import MIX, funds
from regimes.cli import main

FRAME = funds(1200)
HELD = ["--holdings", "SHARES=0.5,BONDS=0.3,CREDIT=0.2"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prices").mkdir()
    for symbol, closes in FRAME.items():
        closes.rename("Close").to_csv(f"prices/{symbol}.csv")


def printed(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_files_give_what_python_gives(capsys):
    found = printed(capsys, "portfolio", "prices", *HELD, "--out", "table.csv")
    result = regimes.portfolio(FRAME, MIX)
    assert found["headline"] == result.headline
    shares = [row["risk_share"] for row in found["by_regime"]]
    assert shares == pytest.approx(result.by_regime["risk_share"].tolist())
    assert pd.read_csv("table.csv")["price"].tolist() == pytest.approx(list(result.table["price"]))


def test_the_briefs_command_repeats_it(capsys):
    options = ["--regime-weights", "Turbulent: BONDS=80%,cash=20%", "--regimes-from", "SHARES"]
    options += ["--rebalance-months", "3", "--cost-bp", "5", "--rolling", "--report", "mine.html"]
    first = printed(capsys, "portfolio", "prices", *HELD, *options)
    body = html.unescape(Path("mine.html").read_text(encoding="utf-8").partition("<body>")[2])
    assert first["headline"] in body
    assert first["verdict"] in body
    again = printed(capsys, *shlex.split(re.findall(r"<code[^>]*>(.*?)</code>", body)[-1])[1:])
    assert again["strategies"]["regimes"] == pytest.approx(first["strategies"]["regimes"])


def test_the_briefs_command_keeps_the_rows_that_only_some_holdings_have(capsys):
    FRAME["BONDS"][:-40].rename("Close").to_csv("prices/BONDS.csv")
    assert "limited by BONDS" in rebuilt(capsys, "prices", *HELD)


def test_a_file_of_returns_shares_a_portfolio_with_prices(capsys):
    (100 * FRAME["SHARES"].pct_change()[1:]).rename("Return").to_csv("prices/SHARES.csv")
    assert main(["portfolio", "prices", *HELD]) == 2
    assert "--for SHARES.csv returns=VALUE" in capsys.readouterr().err
    arguments = ["prices", *HELD, "--for", "SHARES.csv", "returns=percent"]
    shares = [row["risk_share"] for row in printed(capsys, "portfolio", *arguments)["holdings"]]
    assert shares == pytest.approx(regimes.portfolio(FRAME, MIX).holdings["risk_share"].tolist())
    rebuilt(capsys, *arguments)


@pytest.mark.parametrize("name", ["BONDS", "BONDS.csv"])
def test_one_holdings_answer_prevails_over_that_for_all(capsys, name):
    split = FRAME["BONDS"].rename("Close")
    split.where(split.index < split.index[1000], split / 4).to_csv("prices/BONDS.csv")
    answers = ["--splits", "keep", "--for", name, "splits=adjust"]
    notices = printed(capsys, "portfolio", "prices", *HELD, *answers)["notices"]
    assert [one["message"][:5] for one in notices if one["kind"] == "split"] == ["BONDS"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--holdings", "GOLD=1"], "--fetch"),
        (["--weights", "1,1,0", "--regime-weights", "Calm: BONDS=1"], "--regime-weights"),
        (["--for", "GOLD", "splits=keep"], "GOLD, which is no holding"),
    ],
)
def test_messages_speak_the_command_lines_language(capsys, arguments, said):
    assert main(["portfolio", "prices", *arguments]) == 2
    assert said in capsys.readouterr().err


def rebuilt(capsys, *arguments):
    """The brief, which its own command must write again."""
    printed(capsys, "portfolio", *arguments, "--report", "first.html")
    first = Path("first.html").read_text(encoding="utf-8")
    command = html.unescape(re.findall(r"<code[^>]*>(.*?)</code>", first)[-1])
    printed(capsys, *shlex.split(command)[1:])
    same = Path("brief.html").read_text(encoding="utf-8") == first
    assert same
    return first


def test_the_market_is_named_as_in_backtest(capsys):
    found = printed(
        capsys, "portfolio", "prices", *HELD, "--regimes-from", "prices/SHARES.csv,lag=2"
    )
    late = regimes.portfolio(FRAME, MIX, regimes_from="SHARES", regimes_lag=2)
    assert found["scored_from"] == f"{late.table['date'].iloc[0]:%Y-%m-%d}"
    assert (
        late.walked.labels.tolist() == regimes.backtest(FRAME["SHARES"]).walked.labels[:-2].tolist()
    )


def test_a_symbol_stays_text_in_the_brief():
    FRAME.rename(columns={"BONDS": "<img src=x>"}).to_csv("wide.csv")
    assert main(["portfolio", "wide.csv", "--report", "brief.html"]) == 0
    assert "<img src=x>" not in Path("brief.html").read_text(encoding="utf-8")


def test_the_holdings_file_is_never_overwritten(capsys):
    Path("mine.csv").write_text("Symbol,Weight\nSHARES,1\n")
    assert main(["portfolio", "prices", "--holdings", "mine.csv", "--out", "mine.csv"]) == 2
    assert "also an input" in capsys.readouterr().err


def test_with_no_arguments_it_reads_the_sample(capsys):
    assert main(["portfolio"]) == 0
    assert "10 holdings and 5.0% cash" in capsys.readouterr().out
