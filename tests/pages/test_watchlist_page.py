"""The Watchlist page's list of files, its failures and its comparison."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import regimes
from markets import as_csv, ending_calm, simulate, with_split
from regimes.ui.watchlist import chosen_list

APP = Path(__file__).parents[2] / "app.py"


def run(app):
    app = app.run()
    assert not app.exception
    return app


def start(**query):
    app = AppTest.from_file(APP, default_timeout=120).switch_page("pages/Watchlist.py")
    app.query_params.update(list="Upload", **query)
    return run(app)


def drop(app, *files):
    return run(app.file_uploader[0].set_value([(*file, "text/csv") for file in files]))


def click(app, label, number=0):
    return run([button for button in app.button if button.label == label][number].click())


def symbols(app):
    return sorted(app.dataframe[0].value["Symbol"])


def words(app):
    return " ".join(part.value for part in (*app.markdown, *app.text))


@pytest.fixture
def fitted(monkeypatch):
    names, fit = [], chosen_list.scan_symbol
    monkeypatch.setattr(
        chosen_list, "scan_symbol", lambda *job: names.append(job[0].symbol) or fit(*job)
    )
    return names


def test_two_files_of_one_name_stay_two_and_any_one_can_be_removed(fitted):
    first, second, third = (as_csv(simulate(300, seed=seed)) for seed in range(3))
    app = drop(start(), ("p.csv", first), ("q.csv", third))
    app = run(run(app.switch_page("pages/Text.py")).switch_page("pages/Watchlist.py"))
    app = drop(app, ("p.csv", second), ("q.csv", third))
    assert symbols(app) == ["p", "p (2)", "q"]
    assert symbols(click(app, "Remove", 1)) == ["p", "p (2)"]
    assert sorted(fitted) == ["p", "p (2)", "q"]


def test_one_file_of_a_long_list_can_be_removed():
    app = drop(start(), *[(f"{n}.csv", b"x") for n in range(25)])
    box = next(box for box in app.selectbox if box.label == "Remove a file")
    reasons = run(box.select("7.csv")).dataframe[0].value["Reason"]
    assert len(reasons) == 24
    assert not reasons.str.startswith("7.csv").any()


def test_an_answer_about_one_symbol_refits_that_symbol_alone(fitted):
    frames = {"AA": with_split(simulate(500), 495), "BB": simulate(500, seed=1)}
    wide = pd.DataFrame({name: frame["price"] for name, frame in frames.items()})
    app = drop(
        start(), ("wide.csv", wide.to_csv().encode()), ("p.csv", as_csv(simulate(500, seed=2)))
    )
    fitted.clear()
    digest = regimes.read_prices(wide, "AA").digest
    app.session_state["jumps"] = {digest: {"2002-11-25": "adjust"}}
    assert symbols(run(app)) == ["AA", "BB", "p"]
    assert fitted == ["AA"]


def test_a_failure_names_its_file_once_and_opens_it_with_its_question():
    unclear = simulate(300).rename(columns={"price": "Close"}).assign(close=7.0)
    data = unclear.to_csv().encode()
    app = drop(start(), ("unclear.csv", data))
    assert words(app.main).count("unclear") == 1
    app = click(app, "Open")
    assert "which column holds the closing price" in words(app)
    assert app.main.selectbox[0].label == "Price column"


def test_a_downloaded_snapshot_shows_what_has_changed_since(monkeypatch, fitted):
    downloads = []
    monkeypatch.setattr(
        "regimes.ui.watchlist.results.download_json", lambda _, data, name: downloads.append(data)
    )
    frame = ending_calm(702)
    frame.iloc[-2:, 0] *= [0.9, 0.8]
    drop(start(), ("p.csv", as_csv(frame[:700])), ("gone.csv", as_csv(frame[:700])))
    snapshot = downloads[-1]()
    assert json.loads(snapshot)["format"] == "regimes-scan"

    app = drop(start(compare="True"), ("p.csv", as_csv(frame)))
    fitted.clear()
    app = run(app.file_uploader[1].set_value(("s.json", snapshot, "application/json")))
    assert not fitted
    assert "1 of 1 symbol changed regime since the scan of 2003-09-05" in words(app)
    assert "Gone from the list: gone." in words(app)
    assert app.dataframe[0].value["Why"].tolist() == ["New prices: Turbulent since 2003-09-08."]


def test_the_page_that_a_row_opens_gives_its_regime_its_age_and_the_one_before():
    app = AppTest.from_file(APP, default_timeout=120).switch_page("pages/Watchlist.py")
    app.query_params.update(states="4", features="daily", start="2019-01-01", view="As known then")
    row = run(app).dataframe[0].value.set_index("Symbol").loc["RRC"]
    assert (row["Changed"] == "yes") == (row["Age"] <= 5)
    app = run(app.main.selectbox[0].select("RRC"))
    assert re.search(
        rf"{row['Regime']} for {row['Age']} days?, since [-\d]+, after {row['Previous']};",
        words(app),
    )


def test_a_tiny_chance_of_change_is_not_shown_as_none():
    frame = ending_calm(1000)
    assert regimes.scan({"calm": frame}, states=2).table["change_chance"][0] < 0.005
    app = drop(start(states="2"), ("calm.csv", as_csv(frame)))
    assert app.dataframe[0].value["Ends in 5 bars"].tolist() == [1]
