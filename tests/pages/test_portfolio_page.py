"""The Portfolio page's behaviour."""

from functools import partial

import pytest

import market_pages
import regimes
from market_pages import run
from portfolios import MIX, funds

FRAME = funds(1200)


start = partial(market_pages.start, "pages/Portfolio.py")


def words(app):
    parts = [
        part.value for kind in (app.markdown, app.text, app.caption, app.info) for part in kind
    ]
    return " ".join([*parts, *(part.proto.body for part in app.get("html"))])


def pasted(text, frame=FRAME, **query):
    app = start(holdings="Paste", quotes="Upload", **query)
    app = run(app.file_uploader[0].set_value([("wide.csv", frame.to_csv().encode(), "text/csv")]))
    return run(app.text_area[0].set_value(text))


@pytest.mark.parametrize(
    ("part", "phrase"),
    [
        ("By regime", "95% intervals"),
        ("Sources of risk", "of the risk, with"),
        ("Stress", "After Turbulent calls"),
        ("Weights by regime", "the fixed mix on Sharpe ratio"),
        ("History", "made at its close"),
        ("Value at risk", "Basel"),
    ],
)
def test_it_opens_on_the_sample(part, phrase):
    said = words(start(part=part))
    assert "10 holdings and 5.0% cash" in said
    assert phrase in said


def test_pasted_holdings_give_pythons_numbers_and_stay_out_of_the_url():
    app = pasted("SHARES 50%\nBONDS 30%\nCREDIT 20%", part="Weights by regime")
    verdict = regimes.portfolio(FRAME, MIX).rotation.verdict
    assert verdict in words(app)
    assert "SHARES" not in str(app.query_params)
    chosen = run(next(one for one in app.toggle if one.label.startswith("Choose")).set_value(True))
    assert "the weights chosen for each call" in words(chosen)


@pytest.mark.parametrize("part", ["By regime", "History", "Value at risk"])
def test_the_regimes_may_be_another_markets(part):
    said = words(pasted("BONDS=0.5,CREDIT=0.5", market="SHARES", part=part))
    assert "the regimes of SHARES" in said
    assert ":material/error:" not in said


def test_mistakes_are_explained():
    assert "add up to 90%" in words(pasted("SHARES 50%\nBONDS 40%"))
    app = start(holdings="Paste")
    assert "set Prices to Yahoo" in words(run(app.text_area[0].set_value("SPY 100%")))


def test_a_symbol_never_reaches_markdown():
    frame = FRAME.rename(columns={"SHARES": "![x](x.png)"})
    for part in ("By regime", "Sources of risk", "Stress", "Weights by regime"):
        app = pasted("![x](x.png)=0.5\nBONDS=0.5", frame, part=part)
        assert "2 holdings" in words(app)
        rendered = [*app.markdown, *app.caption, *app.table, *app.header]
        assert not any("x.png" in str(element.value) for element in rendered)


def test_an_open_split_is_answered_on_the_page():
    frame = FRAME.copy()
    frame.iloc[1000:, 1] /= 4
    app = pasted("SHARES=0.5,BONDS=0.5", frame, part="Weights by regime")
    assert "Choose above" in words(app)
    box = next(box for box in app.selectbox if "4-for-1" in box.label)
    assert "on Sharpe ratio" in words(run(box.select("adjust")))
