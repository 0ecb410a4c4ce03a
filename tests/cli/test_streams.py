"""The command under a shell's redirections."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from markets import as_csv, simulate
from regimes.cli.output import write_whole

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /dev/fd")
REGIMES = shlex.join([sys.executable, "-c", "from regimes.cli import main; exit(main())"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("p.csv").write_bytes(as_csv(simulate(400)))
    Path("log").write_text("earlier\n")


def shell(words):
    return subprocess.run(
        f"{REGIMES} {words}", shell=True, capture_output=True, text=True, check=False
    )


def test_a_table_sent_to_stdout_is_added_to_the_log():
    assert shell("fit p.csv --out /dev/stdout --json >> log").returncode == 0
    lines = Path("log").read_text().splitlines()
    assert (lines[0], lines[1][:5], lines[-1]) == ("earlier", "date,", "}")


def test_any_open_descriptor_is_written_where_it_stands():
    with Path("log").open("a") as log:
        write_whole(Path(f"/dev/fd/{log.fileno()}"), b"table\n")
        log.write("later\n")
    assert Path("log").read_text() == "earlier\ntable\nlater\n"


def test_a_reader_that_has_seen_enough_is_no_fault_of_the_input():
    reader, writer = os.pipe()
    os.close(reader)
    with pytest.raises(BrokenPipeError):
        write_whole(Path(f"/dev/fd/{writer}"), b"table\n")
    os.close(writer)


@pytest.mark.parametrize(
    "words", ["inspect p.csv > /dev/full", "inspect p.csv --json >&-", "--help > /dev/full"]
)
def test_a_full_or_closed_stdout_gets_one_message(words):
    result = shell(words)
    (message,) = (line for line in result.stderr.splitlines() if not line.startswith("Notice"))
    assert result.returncode == 2
    assert message.startswith("regimes: Cannot write to stdout")


@pytest.mark.parametrize("redirection", ["2> /dev/full", "2>&-"])
def test_a_notice_that_cannot_be_told_does_not_cost_the_result(redirection):
    Path("q.csv").write_text("Date,Close\n2020-01-01,1\n2020-01-02,0\n2020-01-03,2\n2020-01-06,2\n")
    result = shell(f"inspect q.csv --json {redirection}")
    assert (result.returncode, result.stdout[0]) == (0, "{")
    assert '"message"' in result.stdout
