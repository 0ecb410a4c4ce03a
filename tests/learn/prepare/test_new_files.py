"""A file to score or to test on is read as the training file was."""

import re

import numpy as np
import pandas as pd
import pytest

import regimes
from regimes.data.files.typed_table import Upload
from regimes.data.output.export import to_csv_bytes


def file(*lines):
    return Upload("file.csv", "\n".join(lines).encode())


@pytest.mark.parametrize(
    ("cells", "values", "mark"),
    [(("3.750", "4.400"), [3750, 4400], ","), (("3.750", "4.4"), [3.75, 4.4], ".")],
)
def test_the_usual_mark_settles_only_what_a_file_leaves_open(cells, values, mark):
    frame = regimes.read_table(file("mass", *cells), usual_decimal=",")
    assert (frame["mass"].tolist(), frame.attrs["decimal"]) == (values, mark)


def birds(group, point, separator):
    """Masses of about 3,000 and 5,000, with one word among them."""
    rows = [["bill", "mass", "kind"]]
    for k in range(120):
        mass = f"{3000 + 2000 * (k % 2) + k // 10 * 7:,}".replace(",", group)
        rows.append([f"{40 + k % 7}{point}{k % 9}", mass, ("light", "heavy")[k % 2 ^ (k > 113)]])
    rows[5][1] = "escaped"
    return file(*(separator.join(f'"{cell}"' for cell in row) for row in rows))


def warnings_of(scored):
    return scored["warning"].fillna("").tolist()


@pytest.mark.parametrize(("group", "point", "separator"), [".,;", ",.,", ",.;", ".,\t", ".,,"])
@pytest.mark.parametrize("bill", ["41", "41{}5"], ids=["shows no mark", "shows its mark"])
@pytest.mark.parametrize("read", [lambda file: file, regimes.read_table], ids=["file", "frame"])
def test_a_word_changes_no_other_number(group, point, separator, bill, read):
    result = regimes.compare_classifiers(
        read(birds(group, point, separator)), "kind", models=["lda"], repeats=1
    )
    np.testing.assert_array_equal(result.task.data[:5, 1], [3000, 5000, 3000, 5000, np.nan])
    rows = [f'"{bill.format(point)}"{separator}"{k}{group}050"' for k in (3, 5)]
    scored = result.predict(file(f"bill{separator}mass", *rows))
    assert scored["predicted"].tolist() == ["light", "heavy"]
    assert warnings_of(scored) == ["", ""]


def test_a_file_that_shows_another_mark_keeps_it_and_a_test_file_follows_training():
    test = file("bill;mass;kind", "41;3.050;light", "42;5.050;heavy")
    result = regimes.compare_classifiers(birds(*".,;"), "kind", test=test, models=["lda"])
    assert result.task.data[-2:, 1].tolist() == [3050, 5050]
    english = result.predict(file("bill,mass", '41.5,"3,050"', '41.5,"5,050"'))
    assert english["predicted"].tolist() == ["light", "heavy"]


def test_a_frame_of_text_is_read_by_the_mark_that_its_other_columns_show():
    bills = [f"{k},5" for k in range(60)]
    frame = pd.DataFrame({"bill": bills, "mass": ["3.050", "5.050"] * 30, "kind": [*"ab"] * 30})
    result = regimes.compare_classifiers(frame, "kind", columns=["bill", "mass"], models=["lda"])
    assert result.task.data[:2, 1].tolist() == [3050, 5050]
    assert warnings_of(result.predict(frame[:1].assign(bill="7"))) == [""]


@pytest.mark.parametrize("levels", [("1,5", "2,50"), ("1.000", "2.000"), ("01", "02")])
def test_a_category_is_found_though_a_short_file_reads_it_as_a_number(levels):
    rows = [f"{k},5;{(*levels, 'more')[k % 3]};{'abb'[k % 3]}" for k in range(60)]
    result = regimes.compare_classifiers(
        file("x;size;y", *rows), "y", columns=["x", "size"], models=["lda"], repeats=1
    )
    for cells in (levels, [level.lstrip("0") for level in levels]):
        scored = result.predict(file("x;size", *(f"30;{cell}" for cell in cells)))
        assert (scored["predicted"].tolist(), warnings_of(scored)) == (["a", "b"], ["", ""])


@pytest.fixture
def patients(random):
    smoker = np.arange(200) % 2 == 0
    ill = smoker ^ (random.random(200) < 0.1)
    return pd.DataFrame(
        {
            "age": random.uniform(20, 70, 200),
            "smoker": np.where(smoker, "yes", "no"),
            "outcome": np.where(ill, 1, -1),
        }
    )


def test_whatever_training_never_met_is_marked_and_counted(patients):
    result = regimes.compare_classifiers(patients, "outcome", models=["logistic"], repeats=1)
    rows = ["50,yes", "50,No", "50,Y", "50,1", "50,", "old,no", "5000,no", ",", "n/a,maybe", ",no"]
    scored, notices = result.predictions(file("age,smoker,name", *(f"{r},x" for r in rows)))
    new = "smoker: a value that training never saw"
    assert warnings_of(scored) == [
        "",
        "",
        new,
        new,
        "smoker: a gap where training had none",
        "age: a word in place of a number",
        "age: a number far outside training's range",
        "nothing to predict from",
        f"nothing to predict from. {new}",
        "age: a gap in place of a number",
    ]
    counts = {notice.kind: int(notice.message.split()[0]) for notice in notices}
    assert counts == {
        "new_value": 3,
        "word": 1,
        "no_number": 1,
        "gap": 1,
        "far_out": 1,
        "nothing": 2,
    }
    assert scored["predicted"].isna().tolist() == [False] * 7 + [True, True, False]
    assert scored["p(1)"][2:5].between(0.3, 0.7).all(), "an unknown value passed for a known one"
    assert to_csv_bytes(scored[["predicted"]][:2]) == b"predicted\n1\n-1\n"


def test_training_rows_get_no_mark_and_a_test_files_are_counted(patients):
    patients.loc[:9, "smoker"] = None
    test = patients[:20].assign(smoker=["Y"] * 3 + ["yes"] * 17)
    result = regimes.compare_classifiers(patients, "outcome", test=test, models=["lda"])
    assert not any(warnings_of(result.predict(patients)))
    messages = [notice.message for notice in result.notices]
    assert "3 test rows with a value that training never saw, in smoker." in messages


def test_a_header_may_differ_in_case_and_spacing(patients):
    train = patients.rename(columns={"age": "age_years"})
    other = train.set_axis(["Age Years", "SMOKER", "Outcome"], axis=1)
    result = regimes.compare_classifiers(train, "outcome", test=other, models=["lda"])
    scored = result.predict(other)
    assert list(scored)[:3] == list(other)
    assert scored["p(1)"].equals(result.predict(train)["p(1)"])
    with pytest.raises(regimes.InputError, match="no column named smoker"):
        result.predict(other.assign(Smoker="no"))


def test_texts_with_nothing_known_are_marked():
    train = pd.DataFrame({"text": ["profit up", "profit high", "loss down"], "y": [*"aab"]})
    test = pd.DataFrame({"text": ["zebra", "loss"], "y": [*"ab"]})
    result = regimes.compare_text_classifiers(train, "text", "y", test=test)
    scored = result.predict(pd.DataFrame({"text": ["profit", "zebra", " "]}), "multinomial_nb")
    assert scored["predicted"].fillna("").tolist() == ["a", "", ""]
    assert warnings_of(scored) == ["", "no term that training saw", "nothing to predict from"]


def test_the_known_faults(shared_data):
    folder = shared_data / "faults/tables"
    quick = {"models": ["lda"], "repeats": 1}
    german = regimes.compare_classifiers(folder / "german_thousands_train.csv", "species", **quick)
    scored = german.predict(folder / "german_thousands_score.csv")
    assert scored["predicted"].tolist() == ["Adelie", "Gentoo", "Chinstrap"]

    english = regimes.compare_classifiers(folder / "thousands_and_a_word.csv", "species", **quick)
    for task in (german.task, english.task):
        (mass,) = (feature for feature in task.features if feature.name == "body_mass_g")
        assert (mass.stray, np.nanmin(mass.values), np.nanmax(mass.values)) == (1, 2700, 6300)

    smokers = regimes.compare_classifiers(folder / "unseen_values_train.csv", "outcome", **quick)
    marked = smokers.predict(folder / "unseen_values_score.csv")["warning"].notna()
    assert marked.tolist() == [False] * 2 + [True] * 4

    prices = regimes.compare_regressors(folder / "name_ends_in_id.csv", "price", models=["linear"])
    assert prices.scores.at["linear", "r2"] > 0.98


def test_prices_in_dollars_ask_no_question():
    assert regimes.read_table(file("a,price", '1,"$668,854"'))["price"].tolist() == [668854]


@pytest.mark.parametrize("seed", range(8))
def test_every_row_is_used_or_counted(seed):
    random = np.random.default_rng(seed)
    odd = [",,", "1.5,red,", "x,colour,y", ",,a", "word,red,b", "2.5,pink,rare"]
    rows = [f"{random.normal():.2f},{random.choice(['red', 'blue'])},{y}" for y in "ab" * 40]
    rows[40:40] = random.choice(odd, 9)
    table = file("x,colour,y", *rows)
    result = regimes.compare_classifiers(table, "y", models=["lda"], repeats=1)

    def reported(notices):
        counts = r"(\d+) \((?:empty|repeated)|Set aside (\d+)"
        said = " ".join(notice.message for notice in notices)
        return sum(int("".join(found)) for found in re.findall(counts, said))

    assert len(result.task.rows) + reported(result.notices) == len(rows)
    scored, notices = result.predictions(table)
    assert len(scored) + reported(notices) == len(rows)
    assert scored["warning"][scored["predicted"].isna()].notna().all()
