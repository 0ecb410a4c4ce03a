"""Each market page's behaviour. What a person sees is tested in a browser."""

import html
import io
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import regimes
from market_pages import TABS, choose, run, start, upload, words
from markets import as_csv, as_prices, simulate, with_split
from regimes.charts.history import price_chart
from regimes.cli import main


def regimes_drawn(app):
    traces = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    return next(trace["text"] for trace in traces if trace["mode"] == "none" and "text" in trace)


def test_the_first_page_shows_the_numbers_of_python():
    app, detection = start(), regimes.detect(regimes.sample_prices())
    assert regimes_drawn(app)[20:] == detection.table["regime"].tolist()
    assert detection.current.name in app.header[0].value
    for phrase in ("not today", "use hindsight", "real clustering of risk", "5,031 daily rows"):
        assert phrase in words(app)


def test_a_very_long_history_is_walked_forward_only_when_asked(monkeypatch):
    assert "calls this firm, as made at the time" in words(start())
    monkeypatch.setattr("regimes.ui.market.source._MOST_ROWS_WALKED_UNASKED", 5000)
    said = words(start())
    assert "calls this firm, replayed with today's model" in said
    assert "A replay can flatter" in said
    assert "Hindsight later revised" in words(start(view="As known then"))


def test_settings_come_from_the_url_and_calls_can_be_as_known_then():
    app = start(states="2", features="risk", start="2012-01-01", view="As known then")
    walked = regimes.backtest(
        regimes.sample_prices(), states=2, features="risk", start="2012-01-01"
    )
    assert regimes_drawn(app)[-500:] == walked.table["regime"].tolist()[-500:]
    assert "Hindsight later revised" in words(app)


@pytest.mark.parametrize("page", TABS)
@pytest.mark.parametrize(("model", "features"), [("student-t", "classic"), ("jump", "daily")])
def test_every_tab_works_with_every_family(page, model, features):
    key, tabs = TABS[page]
    for label in tabs:
        app = start(page, model=model, features=features, start="2015-01-01", **{key: label})
        tab = next(tab for tab in app.tabs if tab.label == label)
        assert (app.selectbox(key="model").value, app.selectbox(key="features").value) == (
            model,
            features,
        )
        assert tab.table or tab.dataframe or tab.get("plotly_chart")


@pytest.mark.parametrize(
    "query",
    [
        {"states": "99", "model": "none", "start": "soon", "end": "0001-01-01", "short": "0"},
        {"states": "", "long": "2.5", "tame": "perhaps", "range": "1D", "detail": "x"},
        {"model": "JUMP", "penalty": "nan", "sample": "x"},
    ],
)
def test_a_value_that_a_control_cannot_hold_is_ignored(query):
    usable = {"model": "jump"} if "penalty" in query else {}
    expected = regimes.detect(regimes.sample_prices(), **usable).table["regime"].tolist()
    assert regimes_drawn(start(**query))[20:] == expected


def test_a_menu_link_that_predates_an_edit_does_not_undo_it():
    app = run(start(start="2016-01-01").number_input(key="long").set_value(30))
    app.switch_page("pages/Backtest.py").query_params = {"start": "2016-01-01"}
    app = run(app)
    assert app.query_params == {"start": "2016-01-01", "long": "30"}
    assert app.sidebar.number_input[1].value == 30


def test_the_recommended_model_is_one_click_away():
    app = start("pages/Model.py", start="2016-01-01")
    best = app.dataframe[0].value.iloc[0]
    app = run(next(button for button in app.button if button.label == "Use this model").click())
    assert app.query_params["states"] == str(best["Regimes"])
    assert [button.disabled for button in app.button if button.label == "In use"] == [True]


def test_a_changed_file_of_the_same_name_gets_a_new_result():
    app = start(source="Upload")
    assert "Drop a price file" in words(app)
    for seed in (1, 2):
        frame = simulate(400, seed=seed)
        expected = regimes.detect(as_prices(frame)).table["regime"].tolist()
        assert regimes_drawn(upload(app, as_csv(frame)))[20:] == expected


def test_an_open_question_is_asked_on_the_page():
    wide = pd.DataFrame({name: simulate(400, seed=len(name))["price"] for name in ("A", "BB")})
    app = upload(start(source="Upload"), wide.to_csv().encode())
    assert "holds 2 symbols" in words(app)
    assert not app.get("plotly_chart")
    expected = regimes.detect(regimes.read_prices(wide, "BB")).table["regime"].tolist()
    assert regimes_drawn(choose(app, "Symbol", "BB"))[20:] == expected


def test_the_date_column_is_named_and_can_be_changed_and_set_back():
    prices = simulate(400)["price"].rename_axis("Trade Date").reset_index()
    prices.insert(0, "Settlement Date", prices["Trade Date"] + pd.Timedelta(days=2))
    app = upload(start(source="Upload"), prices.to_csv(index=False).encode())
    for choice, used in (("Settlement Date", "Settlement Date"), ("", "Trade Date")):
        assert f"dates from “{used}”" in words(choose(app, "Date column", choice))
        assert app.dataframe[0].value["date"].iloc[[0, -1]].tolist() == [
            *prices[used].iloc[[0, -1]]
        ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_is_asked_for_can_be_named_on_the_page(encoding):
    app = upload(start(source="Upload"), as_csv(simulate(400)).decode().encode(encoding))
    assert "name its encoding" in words(app)
    assert len(regimes_drawn(choose(app, "Text encoding", encoding))) == 400


def test_a_backtest_waits_for_the_choice_about_a_split():
    app = upload(
        start("pages/Backtest.py", source="Upload"), as_csv(with_split(simulate(900), 850))
    )
    assert "Performance depends on whether" in words(app)
    assert not app.table
    app = choose(app, "2004-04-05 (-7", "adjust")
    assert "Sharpe" in app.table[0].value
    assert "2004-04-05 (4-for-1 split), as you chose" in words(app)
    assert "cannot tell a split" not in words(app)


def test_a_bad_tick_can_be_overruled_and_a_split_named():
    frame = with_split(simulate(500), 300, 1.1)
    frame.iloc[-10, 0] *= 0.3
    app = choose(upload(start(source="Upload"), as_csv(frame)), "2002-11-18", "keep")
    assert "counts as real, as you chose" in words(app)
    for box in app.main.text_input:
        box.set_value({"Date": "2002-02-25", "New shares to old": "11:10"}[box.label])
    app = run(next(button for button in app.button if button.label == "Adjust").click())
    assert "2002-02-25 (11-for-10 split)" in words(app)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "empty"), (b"name,colour\nfig,green\n", "date"), (as_csv(simulate(30)), "140 rows")],
)
def test_an_unusable_file_gets_a_message(data, message):
    app = upload(start(source="Upload"), data)
    assert message in words(app)
    assert not app.get("plotly_chart")


@pytest.mark.parametrize(
    ("outage", "message"),
    [
        (None, "no prices for NOSUCH"),
        ("rate_limit", "limiting requests"),
        ("offline", "could not be reached"),
    ],
)
def test_a_failed_ticker_leaves_the_page_usable(yahoo, outage, message):
    yahoo.add("SPY", simulate(400))
    app = start(source="Ticker")
    assert not yahoo.asked
    yahoo.outage = outage
    assert message in words(run(app.text_input(key="ticker").set_value("nosuch")))
    yahoo.outage = None
    assert len(regimes_drawn(run(app.text_input(key="ticker").set_value("spy")))) == 400


def test_a_failed_ticker_can_be_tried_again(yahoo):
    yahoo.add("SPY", simulate(400))
    yahoo.outage = "json_500"
    app = start(source="Ticker", ticker="SPY")
    assert "no usable answer" in words(app)
    yahoo.outage = None
    (again,) = [button for button in app.button if button.label == "Try again"]
    assert len(regimes_drawn(run(again.click()))) == 400


def test_a_watchlist_in_the_url(yahoo):
    yahoo.add("SPY", simulate(400))
    app = start("pages/Watchlist.py", list="Tickers", tickers="spy nosuch")
    assert app.dataframe[0].value["Symbol"].tolist() == ["SPY"]
    assert "NOSUCH: Yahoo Finance has no prices" in words(app)


def test_answers_about_one_history_hold_in_the_watchlist_and_its_brief(tmp_path, monkeypatch):
    briefs = []
    monkeypatch.setattr("regimes.ui.watchlist.results.download_brief", briefs.append)
    monkeypatch.chdir(tmp_path)
    split = with_split(simulate(500), 495)
    files = {"split.csv": as_csv(split), "plain.csv": as_csv(simulate(400))}
    for name, data in files.items():
        Path(name).write_bytes(data)
    app = upload(start(source="Upload", list="Upload"), files["split.csv"], "split.csv")
    app = choose(choose(app, "Volume column", "none"), "2002-11-25", "adjust")
    prices = regimes.read_prices("split.csv", volume_column="none")
    expected = regimes.detect(prices, splits="adjust").current
    assert expected.name != regimes.detect(prices).current.name

    app = run(app.switch_page("pages/Watchlist.py"))
    app = run(app.file_uploader[0].set_value([(*file, "text/csv") for file in files.items()]))
    assert app.dataframe[0].value.set_index("Symbol")["Regime"]["split"] == expected.name
    (command,) = re.findall("<code.*?>regimes (.*?)</code>", brief := briefs[-1]().decode())
    assert main(shlex.split(html.unescape(command))) == 0
    assert Path("brief.html").read_text(encoding="utf-8") == brief


def test_the_price_is_drawn_only_while_the_engine_compiles(monkeypatch):
    drawn = []
    monkeypatch.setattr("regimes.hmm.em.search.is_compiled", lambda kernel: False)
    monkeypatch.setattr(
        "regimes.ui.market.overview.price_chart",
        lambda prices: drawn.append(price_chart(prices)) or drawn[-1],
    )
    app = start(start="2012-01-01")
    assert len(drawn) == 1
    assert len(regimes_drawn(app)) == 1760  # of the first chart on the page


def test_the_outlook_prices_a_holding_and_the_backtest_judges_the_limit():
    limit = regimes.detect(regimes.sample_prices()).risk["value_at_risk"][1]
    shown = words(start(detail="Outlook", holding="2000000"))
    assert "A holding of 2,000,000" in shown
    assert f"losing more than {round(2e6 * limit, -2):,.0f} over the next day" in shown
    record = regimes.backtest(regimes.sample_prices()).to_dict()["record"]
    assert record["risk_verdict"] in words(start("pages/Backtest.py"))


def test_a_downloaded_model_labels_later_prices(monkeypatch):
    downloads = []
    monkeypatch.setattr(
        "regimes.ui.market.saved.download_json", lambda _, data, name: downloads.append(data)
    )
    start(states="2", start="2012-01-01", end="2016-12-31")
    model = downloads[-1]()
    app = run(start(saved="True").file_uploader[0].set_value(("m.json", model, "text/json")))
    expected = regimes.detect(regimes.sample_prices(), load=io.BytesIO(model))
    assert regimes_drawn(app)[20:] == expected.table["regime"].tolist()
    assert "It labels 502 days after that" in words(app)
    assert "Features" not in [box.label for box in app.selectbox]
    assert downloads[-1]() == model
    assert "their returns differ" in words(choose(app, "Sample", "AAPL"))


def test_the_model_page_shows_the_textbook_s_fit_where_it_differs():
    app = start("pages/Model.py", inside="Textbook fit", start="2014-01-01")
    assert app.table[0].value["Fit"].tolist() == ["Default", "Textbook"]
    app = start("pages/Model.py", inside="Fit", features="daily", start="2016-01-01")
    assert "Textbook fit" not in [tab.label for tab in app.tabs]


def test_a_random_walk_is_called_noise_and_no_model_is_recommended():
    data = as_csv(simulate(600, [0.01]))
    assert "No clear regimes" in upload(start(source="Upload"), data).header[0].value
    app = upload(start("pages/Model.py", source="Upload"), data)
    assert "Recommended" not in set(app.main.dataframe[-1].value["Standing"])
    assert "Use this model" not in [button.label for button in app.button]
