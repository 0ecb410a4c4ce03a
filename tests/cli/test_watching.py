"""The scheduled job, and the commands that briefs print."""

import html
import os
import re
import shlex
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

from markets import as_csv, ending_calm, simulate, with_split
from regimes.cli import main
from regimes.words.command import command_lines

MANUAL = (Path(__file__).parents[2] / "docs/watching.md").read_text(encoding="utf-8")
RECIPE = shlex.split(re.findall(r"^regimes (scan .*--exit-on-change)$", MANUAL, re.MULTILINE)[0])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("histories").mkdir()


def write(rows, crash=False):
    frame = ending_calm(rows)
    frame.iloc[-2:, 0] *= [0.9, 0.8] if crash else 1
    Path("histories/one.csv").write_bytes(as_csv(frame))


def test_the_manuals_job_alerts_once_and_never_loses_its_snapshot(monkeypatch):
    write(700)
    assert [main(RECIPE), main(RECIPE)] == [0, 0]
    last = Path("last.json").read_bytes()

    Path("histories/one.csv").write_text("Service unavailable")
    assert main(RECIPE) == 2
    write(702, crash=True)
    with monkeypatch.context() as patch:
        patch.setattr("regimes.cli.scanning.show", Mock(side_effect=KeyboardInterrupt))
        assert main(RECIPE) == 130
    assert Path("last.json").read_bytes() == last
    assert [main(RECIPE), main(RECIPE)] == [3, 0]


def test_only_the_flag_turns_a_change_into_a_status():
    write(702, crash=True)
    assert [main(["scan", "histories", *flag]) for flag in ([], ["--exit-on-change"])] == [0, 3]


def test_a_snapshot_among_the_prices_is_no_symbol(capsys):
    write(700)
    for _ in range(2):
        assert main(["scan", ".", "--since", "s.json", "--snapshot", "s.json"]) == 0
    assert "Failed" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--since absent.json", "Cannot open absent.json"),
        ("--since s.json --out s.json", "also an input"),
        ("--snapshot histories/one.csv", "also an input"),
        ("--for two.csv decimal=.", "none of the files"),
        ("--for two splits=keep", "no symbol or file"),
        ("--for one.csv states=2", "OPTION=VALUE"),
        ("--for one.csv date-order=up", "invalid choice"),
    ],
)
def test_a_wrong_option_is_refused(options, message, capsys):
    write(300)
    assert main(["scan", "histories", *options.split()]) == 2
    assert message in capsys.readouterr().err


def rebuilt(path):
    brief = Path(path).read_text(encoding="utf-8")
    command = html.unescape(re.findall("<code.*?>regimes (.*?)</code>", brief)[-1])
    assert main(shlex.split(command)) == 0
    return brief[brief.index("<body>") :], Path("brief.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("view", [[], ["--as-known-then"]])
def test_a_symbols_brief_leads_with_the_week_and_is_rebuilt_after_its_file_grows(view):
    frame = simulate(1000, seed=1)
    frame.iloc[100:, 1] = None
    Path("p.csv").write_bytes(as_csv(frame[:990]))
    assert main(["fit", "p.csv", "--report", "first.html", *view]) == 0
    Path("p.csv").write_bytes(as_csv(frame))
    first, again = rebuilt("first.html")
    assert again.endswith(first)
    assert f"View: {'as known then' if view else 'hindsight'}." in first
    order = ["A week ago", "The past year, as known then", "Risk and outlook", "In hindsight"]
    assert sorted(order, key=first.index) == order


def test_a_lists_brief_is_rebuilt_with_its_earlier_scan_and_each_files_answers():
    Path("histories/a b.csv").write_bytes(as_csv(with_split(simulate(500), 495)))
    pd.DataFrame({"x $1": simulate(400)["price"], "Close": 1.0}).to_csv("histories/two.csv")
    assert main(["scan", "histories", "--end", "2002-01-01", "--snapshot", "s.json"]) == 0
    answers = ["--for", "a b", "splits=adjust", "--for", "two.csv", "price-column=x $1"]
    assert main(["scan", "histories/*", *answers, "--since", "s.json", "--report", "1.html"]) == 0
    first, again = rebuilt("1.html")
    assert again.endswith(first)
    assert "as you chose" in first
    assert "No reading" not in first


def test_one_command_suits_every_shell_where_it_can():
    options = {"source": ["my prices (2).csv", "-a.csv"], "ticker": ["^GSPC"], "windows": (3, 15)}
    assert list(command_lines("scan", options).values()) == [
        'regimes scan "my prices (2).csv" ./-a.csv --ticker "^GSPC" --windows "3,15"'
    ]
    assert command_lines("fit", {"price_column": "it's 5% $"}) == {
        "Command Prompt": 'regimes fit --price-column ^"it\'s 5^% $^"',
        "PowerShell": "regimes fit --price-column 'it''s 5% $'",
        "POSIX": "regimes fit --price-column 'it'\"'\"'s 5% $'",
    }


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("name", ["a b", "it's", "$HOME", "a;b&c", "*", "~", "#1", 'a"b', "收盘"])
def test_a_shell_gets_back_each_word(name):
    line = command_lines("fit", {"sheet": name}).popitem()[1]
    script = f'regimes() {{ printf %s "$3"; }}; {line}'
    assert subprocess.check_output(["sh", "-c", script]).decode() == name
