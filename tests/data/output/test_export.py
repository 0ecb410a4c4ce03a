import csv
import io

import numpy as np
import pandas as pd
import pytest

from regimes.data.output.export import to_csv_bytes, without_formulas


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv_bytes(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(("spacing", "second"), [("D", "2024-01-02"), ("h", "2024-01-01T01:00:00")])
def test_dates_have_a_time_of_day_only_if_the_bars_do(spacing, second):
    index = pd.date_range("2024-01-01", periods=2, freq=spacing, name="date")
    assert rows(pd.DataFrame({"n": [1, 2]}, index))[::2] == [["date", "n"], [second, "2"]]


def test_floats_read_back_exactly():
    values = np.random.default_rng(0).normal(size=200) * 10.0 ** np.arange(-100, 100)
    assert [float(cell) for (cell,) in rows(pd.DataFrame({"x": values}))[1:]] == values.tolist()


@pytest.mark.parametrize(
    "text",
    ["=1+1", "-1+1", "-1-cmd", "-1\n=1", "+4915112345678", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1"],
)
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_stay_text_in_cells_and_headers(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype), "n": [-1.5]})
    assert rows(frame) == [[f"'{text}", "n"], [f"'{text}", "-1.5"]]


@pytest.mark.parametrize("text", ["-1", "+1", "-0.5", "-.5", "-1,5", "-1,234.5", "-1e-3", "-5%"])
def test_a_plain_number_is_no_formula(text):
    assert rows(pd.DataFrame({text: [text, "=1"]})) == [[text], [text], ["'=1"]]


def test_a_formula_cannot_hide_behind_a_semicolon():
    assert rows(pd.DataFrame({"a": ["x;=1"]}))[1] == ["x;'=1"]


def test_awkward_text_and_missing_values_survive():
    frame = pd.DataFrame(
        {"text": ['a,"b"\n茅台', None], "state": pd.array([None, 1], "Int64"), "p": [np.nan, 0.5]}
    )
    assert rows(frame)[1:] == [['a,"b"\n茅台', "", ""], ["", "1", "0.5"]]


def test_joined_frames_are_written_whole():
    part = pd.DataFrame({"text": ["a"]})
    assert rows(pd.concat([part, part])) == [["text"], ["a"], ["a"]]


def test_a_table_on_a_page_holds_no_formula():
    frame = pd.DataFrame({"=A": ["@x", "-1", None], "n": [-1.5, 2, 3]}, ["+y", "z", "w"])
    safe = without_formulas(frame)
    assert (safe.columns.tolist(), safe.index[0]) == (["'=A", "n"], "'+y")
    assert safe.iloc[:2].to_numpy().tolist() == [["'@x", -1.5], ["-1", 2]]
