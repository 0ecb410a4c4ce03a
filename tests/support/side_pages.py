"""Drives the Projection, Classifiers and Text pages, and makes tables for them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

#: Markdown and HTML that would fetch an image if a page let it through.
MARKUP = "![x](x.png) <img src=x>"


def loans(rows=120, seed=0):
    """An untidy table: an identifier, a constant, a category, gaps and awkward labels."""
    random = np.random.default_rng(seed)
    grade = np.arange(rows) % 3
    return pd.DataFrame(
        {
            "loan_id": np.arange(rows) + 1000,
            "income": (50 + 15 * grade + random.normal(0, 8, rows)).round(2),
            "debt": np.where(random.random(rows) < 0.1, np.nan, random.normal(-grade).round(2)),
            MARKUP: random.choice(["north", "south", "west"], rows),
            "currency": "EUR",
            "grade": np.array(["None", "NA", MARKUP])[grade],
        }
    )


def as_bytes(content):
    return (content if isinstance(content, str) else content.to_csv(index=False)).encode()


class Visit:
    """One visitor on one page. Every step fails on an exception, or on markup let through."""

    def __init__(self, page, **query):
        self.app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120)
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params.update(query)
        self.run()

    def run(self):
        assert not self.app.run().exception
        rendered = ("markdown", "caption", "success", "warning", "info", "subheader")
        assert not [part for kind in rendered for part in self.app.get(kind) if "![" in part.value]
        return self

    def widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if widget.label == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def upload(self, label, content, name="file.csv"):
        return self.set("file_uploader", label, (name, as_bytes(content), "text/plain"))

    def open_tab(self, key, name):
        self.app.query_params[key] = name
        return self.run()

    @property
    def words(self):
        kinds = ("text", "markdown", "caption", "success", "warning", "info")
        return " ".join(part.value for kind in kinds for part in self.app.get(kind))

    @property
    def tables(self):
        return [table.value for table in self.app.main.dataframe]

    @property
    def charts(self):
        return [json.loads(chart.proto.spec) for chart in self.app.get("plotly_chart")]
