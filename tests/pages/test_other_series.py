"""Returns, outside series and another market's regimes, on the pages."""

import pandas as pd
import pytest

from market_pages import TABS, choose, run, start, upload, words
from markets import as_csv, simulate

MARKET = simulate(1100)
GAUGE = (MARKET["state"].ewm(3).mean() - 0.5).rename("gauge")
GAINS = 100 * MARKET["price"].pct_change()


def drop(app, label, file):
    return run(next(box for box in app.file_uploader if box.label == label).set_value(file))


def table_with(app, column):
    return next(table.value for table in app.table if column in table.value)


def visit_everything(app):
    for page, (key, tabs) in TABS.items():
        app = run(app.switch_page(page))
        for tab in tabs:
            app.query_params[key] = tab
            assert ":red[:material/error:]" not in words(run(app))


def test_an_outside_file_shows_its_lag_its_strip_and_its_verdict():
    app = upload(start(source="Upload", other="True", states="2"), as_csv(MARKET))
    app = drop(app, "Outside series", [("w.csv", GAUGE[4::5].to_csv().encode(), "text/csv")])
    assert table_with(app, "Known")["Known"].tolist() == ["7 days after its date"]
    assert '"yaxis5"' in app.get("plotly_chart")[0].proto.spec
    app = run(next(box for box in app.number_input if box.label == "Lag, in days").set_value(1))
    assert table_with(app, "Known")["Known"].tolist() == ["1 day after its date"]
    assert "has no log" in words(choose(app, "Use its", "log"))
    visit_everything(choose(app, "Use its", "change"))


@pytest.mark.parametrize("features", ["classic", "none"])
def test_a_column_of_the_price_file_and_a_ticker_join_it(yahoo, features):
    yahoo.add("^VIX", MARKET)
    data = pd.DataFrame({"Close": MARKET["price"], "Gauge": GAUGE}).to_csv().encode()
    app = upload(
        start(source="Upload", other="True", features=features, outside_tickers="^VIX"), data
    )
    app = run(app.multiselect[0].select("Gauge"))
    assert table_with(app, "Known")["Outside series"].tolist() == ["Gauge", "^VIX"]


def test_a_fund_of_a_returns_file_in_the_regimes_of_its_market():
    data = pd.DataFrame({"Mkt": GAINS, "Fund": GAINS / 2}).to_csv().encode()
    app = choose(upload(start(source="Upload", other="True", states="2"), data), "Symbol", "Fund")
    assert "In which unit?" in words(app)
    app = choose(choose(app, "The column holds", "percent"), "Regimes from", "The same file")
    assert "The regimes are those of Mkt" in words(app)
    assert [beta[:4] for beta in table_with(app, "Beta")["Beta"]] == ["0.50", "0.50"]
    visit_everything(app)


def test_the_other_markets_file_is_asked_about_in_the_sidebar():
    app = upload(start(source="Upload", other="True", **{"from": "Upload"}), as_csv(MARKET))
    app = drop(app, "Its price file", ("m.csv", GAINS.rename("Mkt").to_csv().encode(), "text/csv"))
    assert "See the sidebar" in words(app)
    assert "The regimes are those of m," in words(choose(app, "The column holds", "percent"))
