import pytest

from side_pages import MARKUP, Visit, loans


def uploaded(frame, **query):
    return Visit("Classifiers", table_source="Upload", **query).upload("Labelled table", frame)


def board(visit):
    return next(table for table in visit.tables if "Model" in table).set_index("Model")


def test_iris_shows_its_priors_means_and_variances():
    visit = Visit("Classifiers", table_view="Why they differ")
    assert board(visit)["Against the leader"].iloc[0] == "Leader"
    _, priors, means, variances = visit.tables
    assert priors["Prior"].tolist() == pytest.approx([1 / 3] * 3)
    assert means["setosa"].tolist() == pytest.approx([5.006, 3.428, 1.462, 0.246])
    assert variances["setosa"].tolist() == pytest.approx([0.121764, 0.140816, 0.029556, 0.010884])


def test_every_view_of_an_untidy_upload():
    visit = uploaded(loans())
    assert sorted(visit.tables[1].index) == sorted(["NA", "None", MARKUP])
    assert len(visit.charts) == 3
    assert len(visit.open_tab("table_view", "Decision regions").charts) == 6
    assert "Box's M" in visit.open_tab("table_view", "Why they differ").words

    visit.open_tab("table_view", "One row").set("selectbox", "Model", "qda")
    assert list(visit.tables[-1]) == ["Class", "Prior", "Likelihood", "Posterior"]
    assert "For the runner-up" in visit.words
    assert "Signed distance" in visit.set("selectbox", "Model", "svc_rbf").tables[-1]

    new = loans(30, seed=1)
    visit.open_tab("table_view", "Score a file").upload("File to score", new.drop(columns="grade"))
    assert (visit.tables[-1]["predicted"] == new["grade"]).mean() > 0.6
    assert "no column named debt" in visit.upload("File to score", new.drop(columns="debt")).words


def test_settings_appear_where_they_apply_and_a_failure_stays_in_its_row():
    visit = Visit("Classifiers")
    visit.set("button_group", "Models to compare", ["multinomial_nb", "svc_poly"])
    labels = {widget.label for widget in visit.app.main.number_input}
    assert {"Smoothing", "C", "gamma", "Degree", "coef0"} <= labels
    assert not {"nu", "Shrinkage"} & labels
    before = board(visit)
    assert "for counts" in before.at["Multinomial NB", "Why not"]
    after = board(visit.set("number_input", "Degree", 2))
    assert after.at["SVC (polynomial)", "Accuracy"] != before.at["SVC (polynomial)", "Accuracy"]
    assert "No model" in visit.set("button_group", "Models to compare", []).words


def test_a_quantity_gets_regressors_and_the_switch_overrides():
    visit = uploaded(loans().assign(stars=lambda t: (t["income"] // 20).astype(int)))
    assert "SVR" in board(visit.set("selectbox", "Target", "income")).index
    assert visit.charts[0]["layout"]["yaxis"]["title"]["text"] == "Predicted income"
    assert "QDA" in board(visit.set("selectbox", "Target", "stars")).index
    assert "R²" in board(visit.set("toggle", "The target is a quantity", True))


def test_columns_time_order_and_a_test_file_can_be_chosen():
    visit = uploaded(loans())
    assert "from 1 column" in visit.set("multiselect", "Predict from", ["income"]).words
    visit.set("selectbox", "Time order", "loan_id").set("number_input", "Gap", 7)
    assert "chronological folds, with a gap of 7 steps" in visit.words
    assert "test file of 30 rows" in visit.upload("Separate test file", loans(30, seed=1)).words
    assert "stratified folds" in visit.upload("Labelled table", loans(seed=2)).words


def test_a_file_to_score_takes_the_training_files_decimal_mark_and_is_marked():
    rows = [f"{k},5;{3 + k % 2 * 2}.{k // 10:03};{'ab'[k % 2 ^ (k > 55)]}" for k in range(60)]
    visit = uploaded("\n".join(["x;mass;label", "1,5;lost;a", *rows]), table_view="Score a file")
    visit.upload("File to score", "x;mass\n9;3.002\n9;5.002\nnine;5.002")
    assert visit.tables[-1]["predicted"].tolist() == ["a", "b", "b"]
    assert "Scored 3 of 3 rows. 1 marked" in visit.words
    assert "1 row with a word in place of a number, in x." in visit.words
    visit.upload("File to score", "x;mass\n" + "9;3.002\n" * 300 + "nine;5.002")
    assert visit.tables[-1]["warning"].to_dict() == {301: "x: a word in place of a number"}


def test_a_regime_forecast_faces_same_as_today():
    ahead = {"table_ahead": "The regime 20 bars later", "start": "2012-01-01"}
    visit = Visit("Classifiers", table_source="Regimes", **ahead)
    assert "Baseline: same as today" in board(visit).index
    assert "Ranked by balanced accuracy" in visit.words
    assert board(visit).columns[1] == "Balanced accuracy"
    assert "gap of 40 steps" in visit.words


def test_decision_regions_are_offered_only_with_two_columns_of_numbers():
    visit = Visit("Classifiers", table_source="Upload", table_view="Decision regions")
    visit.upload("Labelled table", loans().drop(columns="debt"))
    tabs = [tab.label for tab in visit.app.tabs]
    assert tabs == ["Mistakes", "Why they differ", "One row", "Score a file"]
