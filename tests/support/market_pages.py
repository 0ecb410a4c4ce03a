"""Driving the market pages without a browser."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

APP = Path(__file__).parents[2] / "app.py"
TABS = {
    "app.py": ("detail", ["Regimes", "Outlook", "What followed", "Episodes"]),
    "pages/Backtest.py": ("record", ["Value at risk", "Returns by year", "The outlook's record"]),
    "pages/Model.py": ("inside", ["Features", "Fit", "Residuals", "Stability"]),
}


def start(page="app.py", **query):
    app = AppTest.from_file(APP, default_timeout=120)
    if page != "app.py":
        app.switch_page(page)
    app.query_params.update(query)
    return run(app)


def run(app):
    app = app.run()
    assert not app.exception
    return app


def upload(app, data, name="prices.csv"):
    return run(app.file_uploader[0].set_value((name, data, "text/csv")))


def choose(app, label, value):
    return run(next(box for box in app.selectbox if box.label.startswith(label)).select(value))


def words(app):
    return " ".join(
        part.value
        for kind in (app.header, app.markdown, app.text, app.caption, app.info)
        for part in kind
    )
