"""Columns, targets, encoding and folds."""

import numpy as np
import pandas as pd
import pytest

import regimes
from regimes.data.files.typed_table import Upload
from regimes.learn.prepare.chronology import ROW_ORDER, likely_gap
from regimes.learn.prepare.columns import Flaw
from regimes.learn.prepare.folds import Plan
from regimes.learn.prepare.leaks import Leak
from regimes.learn.prepare.survey import survey
from regimes.learn.prepare.table_task import Choices, prepare
from regimes.learn.prepare.target import is_continuous, likely_target


def task_of(frame, target="label", test=None, **choices):
    return prepare(survey(frame, target), Choices(**choices), Plan(), test)


def said(task, kind):
    return " ".join(notice.message for notice in task.notices if notice.kind == kind)


@pytest.mark.parametrize(
    ("name", "make", "flaw"),
    [
        ("customerId", lambda r: r.integers(10**6, size=200), Flaw.IDENTIFIER),
        ("position", lambda r: np.arange(200), Flaw.IDENTIFIER),
        ("countdown", lambda r: np.arange(200)[::-1], Flaw.IDENTIFIER),
        ("ticket", lambda r: [f"T-{k}" for k in range(200)], Flaw.IDENTIFIER),
        ("remark", lambda r: [f"rang on day {k} about a bill" for k in range(200)], Flaw.FREE_TEXT),
        ("version", lambda r: 3, Flaw.CONSTANT),
        ("country", lambda r: "NZ", Flaw.CONSTANT),
        ("spare", lambda r: np.nan, Flaw.EMPTY),
        ("blank", lambda r: " ", Flaw.EMPTY),
        ("born", lambda r: pd.to_datetime(r.integers(9000, size=200), unit="D"), Flaw.DATE),
        ("income", lambda r: r.integers(10**6, size=200), None),
        ("amount_paid", lambda r: r.integers(10**6, size=200), None),
        ("UNPAID", lambda r: r.integers(10**6, size=200), None),
        ("best bid", lambda r: r.integers(10**6, size=200), None),
        ("price_index", lambda r: r.integers(10**6, size=200), None),
        ("userid", lambda r: r.integers(10**6, size=200), Flaw.IDENTIFIER),
        ("index", lambda r: r.integers(10**6, size=200), Flaw.IDENTIFIER),
        ("rank", lambda r: r.permutation(200), None),
        ("fixed acid", lambda r: r.integers(30, size=200), None),
        ("city", lambda r: r.integers(40, size=200).astype(str).astype(object) + "x", None),
        ("ticked", lambda r: r.choice(["x", None], 200), None),
    ],
)
def test_unusable_columns_are_set_aside_and_named(table, random, name, make, flaw):
    table[name] = make(random)
    assert survey(table, "label").features[name].flaw is flaw
    task = task_of(table)
    assert (name in [feature.name for feature in task.features]) == (flaw is None)
    assert flaw is None or name in said(task, flaw.name.lower())


@pytest.mark.parametrize(
    "leak",
    [
        lambda t, r: t["label"].str.upper(),
        lambda t, r: (t["label"] == "up") * 7,
        lambda t, r: (t["label"] == "up") + r.normal(0, 0.01, 200),
        lambda t, r: t["label"] + r.choice(list("abc"), 200),
        lambda t, r: t["noise"].where(t["label"] == "up"),
        lambda t, r: t["label"].mask(t.index == 0, "up"),
    ],
    ids=["renamed", "coded", "blurred", "finer", "missing for one class", "one slip"],
)
def test_a_copy_of_the_target_is_set_aside_unless_chosen(table, random, leak):
    table["tell"] = leak(table, random)
    task = task_of(table)
    assert [feature.name for feature in task.features] == ["signal", "noise"]
    assert "tell" in said(task, "leak")
    insisted = task_of(table, columns=["signal", "tell"])
    assert insisted.features[1].name == "tell"
    assert "tell" in said(insisted, "leak")


@pytest.mark.parametrize("doubt", [0, 0.3], ids=["dummies", "probabilities"])
def test_a_column_for_each_class_is_a_leak(iris, random, doubt):
    spelled = (pd.get_dummies(iris["species"]) - doubt * random.random((150, 3))).abs()
    assert survey(iris.join(spelled), "species").suggested == list(iris)[:4]
    assert not survey(iris.join(spelled["setosa"]), "species").leaks


def test_the_number_that_classes_were_cut_from_is_a_leak(table):
    table["label"] = pd.cut(table["signal"], [-9, 0, 1.5, 9], labels=["low", "mid", "high"])
    assert survey(table, "label").leaks == {"signal": Leak.COPY}


def test_a_measurement_that_parts_the_classes_is_flagged_but_kept(iris):
    assert not survey(iris, "species").leaks
    task = task_of(iris[:100], "species")
    assert len(task.features) == 4
    assert "petal length" in said(task, "leak")


def test_a_quantity_in_other_units_is_a_leak(table):
    table["exponent"] = np.exp(table["signal"])
    assert survey(table, "signal", continuous=True).suggested == ["noise", "label"]


def test_labels_that_look_missing_are_classes(random):
    rows = [f"{random.normal():.3f},{label}" for label in ["None", "NA", "null", ""] * 8]
    task = task_of(Upload("a.csv", "\n".join(["x,label", *rows]).encode()))
    assert task.classes == ("NA", "None", "null")
    assert "8 rows" in said(task, "unlabelled")


def test_spellings_of_one_label_are_one_class_but_short_codes_keep_their_case(table):
    table.loc[[0, 2, 4], "label"] = ["DOWN", "down.", "ｄｏｗｎ"]
    task = task_of(table, test=table[:4].assign(label=["Down", "Up"] * 2))
    assert (task.classes, task.y.tolist()) == (("down", "up"), [0, 1] * 102)
    assert "“DOWN” as “down”" in said(task, "respelled")
    assert task_of(table.assign(label=["Aa", "aa"] * 100)).classes == ("Aa", "aa")


def test_a_tiny_class_is_named_and_set_aside(table):
    table.loc[:1, "label"] = "rare"
    task = task_of(table)
    assert (task.classes, len(task.rows)) == (("down", "up"), 198)
    assert "rare (2 rows)" in said(task, "small_class")


def test_numbered_classes_sort_as_numbers_and_survive_gaps(table):
    table["label"] = np.resize([10, 2, np.nan, 1], 200)
    assert task_of(table).classes == ("1", "2", "10")


def test_a_few_words_among_numbers_become_gaps(table):
    table["signal"] = table["signal"].round(4).astype(str)
    table.loc[:2, "signal"] = ["<0.1", "error", "?"]
    task = task_of(table)
    assert task.numbers == ["signal", "noise"]
    assert np.isnan(task.data[:, 0]).sum() == 3
    assert "signal (2 cells)" in said(task, "stray_text")


@pytest.mark.parametrize(
    ("values", "continuous"),
    [
        (range(20), False),
        (range(21), True),
        ([0.5, 1.5, 2.5], True),
        ([0.5, 1], False),
        ("ab", False),
    ],
)
def test_whole_numbers_with_few_values_are_classes(values, continuous):
    assert is_continuous(pd.Series(list(values) * 3)) is continuous


def test_the_likely_target(table):
    assert likely_target(table[["label", "signal", "noise"]]) == "label"
    assert likely_target(table.set_axis(["a", "b", "kind"], axis=1)[["kind", "a", "b"]]) == "kind"
    assert likely_target(table[["signal", "noise"]]) == "noise"


def test_encoding_learns_from_training_rows_only(table):
    table["colour"] = np.resize(["red", "green", "blue"], 200)
    table.loc[100:, ["signal", "colour"]] = [1e6, "new"]
    table.loc[[0, 199], "signal"] = np.nan
    task = task_of(table)
    encoder = task.encoder(task.data[:100])
    assert encoder.names[2:] == ["colour = blue", "colour = green", "colour = red"]
    scaled = encoder.encode(task.data[:100], "scaled")
    np.testing.assert_allclose([scaled.mean(axis=0), scaled.std(axis=0) - 1], 0, atol=1e-12)
    last = encoder.encode(task.data[199:], "plain")[0]
    assert last[0] == table["signal"][:100].median()
    assert not last[2:].any()


def test_folds_are_stratified_repeated_and_keep_duplicates_together(table):
    doubled = pd.concat([table, table], ignore_index=True).assign(id=range(400))
    task = task_of(doubled)
    folds = task.validation.folds
    assert len(folds) == 15
    assert len({tuple(fold.test) for fold in folds}) == 15
    assert sorted(task.validation.tested) == list(range(400))
    for train, test in folds:
        assert not set(train % 200) & set(test % 200)
        assert np.bincount(task.y[test]).tolist() == [40, 40]


def test_the_rows_of_one_subject_stay_together(table):
    table["patient_id"] = np.arange(200) // 4
    for train, test in task_of(table).validation.folds:
        assert not set(train // 4) & set(test // 4)


def test_rows_that_are_alike_by_chance_are_not_duplicates(random):
    member = random.random(400) < 0.5
    frame = pd.DataFrame({"member": member, "label": member ^ (random.random(400) < 0.2)})
    assert regimes.compare_classifiers(frame, "label").scores.at["lda", "accuracy"] > 0.75


@pytest.mark.parametrize(
    "dress",
    [
        lambda t, days: t.assign(date=days),
        lambda t, days: t.assign(when=days)[::-1],
        lambda t, days: t.assign(date=days).sample(frac=1, random_state=0),
        lambda t, days: t.assign(date=days.strftime("%d/%m/%Y")),
        lambda t, days: t.set_index(days),
        lambda t, days: t.assign(Year=range(1800, 2000)),
    ],
    ids=["sorted", "newest first", "shuffled", "text", "index", "years"],
)
def test_dated_rows_get_chronological_folds_with_a_gap(table, dress):
    table = table.assign(return_12=np.sin(np.arange(200)))
    step_of = pd.Series(range(200), table["noise"])
    task = task_of(dress(table, pd.date_range("2020-01-01", periods=200)))
    steps = step_of[task.data[:, 1]].to_numpy()
    assert [
        steps[test].min() - steps[train].max() - 1 for train, test in task.validation.folds
    ] == [12] * 5


@pytest.mark.parametrize(
    ("name", "gap"),
    [
        *[(name, 1) for name in ("sp500_return", "S&P 500", "return_sp500", "nikkei_225", "x250")],
        *[(name, 1) for name in ("Delta 15 N", "pm25", "return_2019", "ftse100_close")],
        *[(name, 20) for name in ("sp500_return_20", "SMA20", "20-day volume growth", "atr_20d")],
    ],
)
def test_only_a_window_in_a_name_sets_the_gap(random, name, gap):
    assert likely_gap([name], random.normal(size=2000), np.arange(2000.0)) == gap


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t, r: t, ""),
        (lambda t, r: t.assign(date=t["date"][::4].repeat(4).to_numpy()), ""),
        (lambda t, r: t.assign(Year=range(1800, 2000)).drop(columns="date"), ""),
        (lambda t, r: t.rename(columns={"noise": "sp500_return"}), "market data"),
        (lambda t, r: t.rename(columns={"noise": "收盘"}), "market data"),
        (lambda t, r: t.assign(label=np.arange(200) // 10 % 3), "alike in label"),
        (
            lambda t, r: t.assign(signal=t["signal"].cumsum(), noise=t["noise"].cumsum()),
            "alike in their columns",
        ),
        (
            lambda t, r: t[["date", "label"]].assign(x=r.normal(0, t.index // 25 % 2 + 0.1)),
            "columns",
        ),
        (lambda t, r: t.assign(date=pd.bdate_range("2020-01-01", periods=200)), "trading days"),
    ],
    ids=["dated", "batches", "years", "returns", "prices", "spells", "drift", "volatility", "days"],
)
def test_time_order_needs_more_than_dates(table, random, change, reason):
    table = table.sample(frac=1, random_state=0, ignore_index=True)
    task = task_of(change(table.assign(date=pd.date_range("2020-01-01", periods=200)), random))
    assert ("chronological" in task.validation.description) == bool(reason)
    assert (reason or "Folds are shuffled") in said(task, "order")


def test_the_gap_covers_the_memory_of_the_target(random):
    ahead = pd.Series(random.normal(size=3000)).rolling(30).sum()
    frame = pd.DataFrame({"x": random.normal(size=3000), "label": ahead})
    task = prepare(survey(frame, "label", continuous=True), Choices(time=ROW_ORDER))
    train, test = task.validation.folds[0]
    assert test[0] - train[-1] > 20


def test_rows_of_one_date_stay_on_one_side(table):
    table["date"] = pd.date_range("2020-01-01", periods=50).repeat(4)
    for train, test in task_of(table, gap=2).validation.folds:
        assert test.min() // 4 - train.max() // 4 == 3


def test_a_test_file_is_the_only_fold_and_its_twins_are_reported(table):
    test = table[140:].copy()
    test.loc[199, "label"] = "sideways"
    task = task_of(table[:150], test=test[["label", "noise", "signal"]])
    ((train, tested),) = task.validation.folds
    assert (len(train), len(tested), task.unseen.sum()) == (150, 59, 49)
    assert "10 of 59" in said(task, "twins")
    assert "sideways" in said(task, "unknown_class")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="label"), {}, "no column named label"),
        (lambda t: t[:0], {}, "no rows"),
        (lambda t: t[:4], {}, "at least 3 different rows"),
        (lambda t: t[["label"]], {}, "Add columns"),
        (lambda t: t.assign(label="up"), {}, "only one class"),
        (lambda t: t.assign(label=None), {}, "no labels"),
        (lambda t: t.assign(label=t["noise"]), {}, "too many to be classes"),
        (lambda t: t.assign(signal=1, noise=None), {}, "No column is left"),
        (lambda t: t.set_axis(["x", "x", "label"], axis=1), {}, "Several columns"),
        (lambda t: t, {"columns": ["height"]}, "no column named height"),
        (lambda t: t, {"time": ROW_ORDER, "gap": 199}, "shorter gap"),
        (lambda t: t, {"gap": 5}, "only to folds in time order"),
        (lambda t: t, {"time": "label"}, "cannot put the rows in order"),
        (lambda t: t, {"test": pd.DataFrame({"label": ["up"]})}, "test file has no column"),
        (lambda t: t, {"folds": 1}, "folds must be"),
        (lambda t: t, {"C": -1}, "C must be"),
        (lambda t: t, {"priors": {"up": 1}}, "every class"),
        (lambda t: t, {"models": ["forest"]}, "No model is called forest"),
        (lambda t: t, {"colour": "red"}, "no option colour"),
    ],
)
def test_unusable_input_is_explained(table, change, options, message):
    with pytest.raises(regimes.InputError, match=message):
        regimes.compare_classifiers(change(table), "label", **options)
