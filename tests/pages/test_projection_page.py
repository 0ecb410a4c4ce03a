import numpy as np
import pandas as pd

from side_pages import Visit, loans


def uploaded(frame):
    return Visit("Projection", table_source="Upload").upload("Labelled table", frame)


def test_the_sample_shows_lda_beside_pca():
    visit = Visit("Projection")
    assert "The classes separate" in visit.words
    lda, pca, *drivers = visit.charts
    assert lda["layout"]["xaxis"]["title"]["text"] == "LD1: 99.1% of the separation"
    assert pca["layout"]["xaxis"]["title"]["text"] == "PC1: 73.0% of the variance"
    assert len(drivers) == 2
    assert visit.set("button_group", "Points", "Fitted").charts[0] != lda


def test_two_classes_give_a_density_and_ten_allow_three_axes():
    visit = Visit("Projection", table_sample="Breast cancer")
    assert visit.charts[0]["layout"]["yaxis"]["title"]["text"] == "Density"
    assert "but overlap in this picture" in visit.set("selectbox", "Sample table", "Digits").words
    visit.set("button_group", "Axes", 3)
    assert visit.charts[0]["data"][0]["type"] == "scatter3d"


def test_noise_is_reported_as_no_separation():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 50))).add_prefix("x")
    assert "No separation" in uploaded(noise.assign(label=["a", "b"] * 30)).words


def test_an_untidy_upload_needs_no_setting_and_a_bad_target_is_explained():
    visit = uploaded(loans())
    assert "Predicting grade (3 classes) from 3 columns in 120 rows" in visit.words
    assert "Identifiers, set aside: loan_id" in visit.words
    assert "too many to be classes" in visit.set("selectbox", "Target", "income").words
    assert not visit.charts


def test_no_file_and_an_empty_file():
    assert "Drop a table" in Visit("Projection", table_source="Upload").words
    assert "is empty" in uploaded("").words


def test_a_doubtful_decimal_mark_is_asked_for():
    visit = uploaded(
        "x;label\n" + "".join(f"{1 + k % 2},{k + 100};{'ab'[k % 2]}\n" for k in range(16))
    )
    assert "decimal mark" in visit.words
    assert "The classes separate" in visit.set("selectbox", "Decimal mark", ",").words


def test_regimes_are_described_on_chronological_folds():
    visit = Visit("Projection", table_source="Regimes")
    assert "describes them and does not forecast" in visit.words
    assert "No separation" in visit.words  # levels of risk differ in spread, not in their means
    assert "try QDA" in visit.words
    assert "chronological folds, with a gap of 20 steps" in visit.words


def test_rows_left_out_are_counted_and_the_last_row_can_be_changed():
    visit = Visit("Projection", table_source="Upload")
    visit.upload("Labelled table", loans().to_csv(index=False) + "Source: a test,,,,,\n")
    assert "120 rows · 6 columns · left out: 1 (footer)" in visit.words
    assert "110 rows" in visit.set("number_input", "Rows to leave off the end", 11).words
    assert "120 rows" in visit.set("number_input", "Rows to leave off the end", None).words


def test_two_classes_leave_no_choice_of_axes():
    visit = Visit("Projection", table_sample="Breast cancer")
    assert [group.label for group in visit.app.main.get("button_group")] == ["Points"]
