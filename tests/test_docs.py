"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from markets import as_csv, simulate
from regimes.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    return re.findall(r"^regimes ([a-z].*)", "".join(blocks(page, "sh")), re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") or commands(page)],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch, yahoo):
    monkeypatch.chdir(tmp_path)
    Path("histories").mkdir()
    for name in ("prices.csv", "histories/one.csv"):
        Path(name).write_bytes(as_csv(simulate(1000)))
    market = simulate(1000)
    gains = 100 * market["price"].pct_change()
    gains.to_frame("Mkt-RF").assign(HML=gains / 2).to_csv("factors.csv")
    (15 + 10 * market["state"]).rename("Close").to_csv("vix.csv")
    for ticker in ("SPY", "QQQ"):
        yahoo.add(ticker, simulate(600))
    exec("\n".join(blocks(page, "python")), {})
    for command in commands(page):
        assert main(shlex.split(command)) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
