import pandas as pd

from regimes.learn.text.samples import sample_headlines
from side_pages import MARKUP, Visit

CORPUS = "央行 今天 宣布 降息\n市场 今天 上涨 了\n"


def uploaded(frame):
    return Visit("Text", text_source="Upload").upload("Labelled texts", frame)


def test_the_sample_is_marked_and_answers_a_sentence():
    visit = Visit("Text")
    assert "model-written and model-labelled" in visit.words
    assert len(visit.tables[0]) == 5
    visit.set("text_input", "Sentence", "Rival makes a takeover bid")
    assert sum(text.value.startswith("Deals") for text in visit.app.text) == 4
    assert "The text is empty" in visit.set("text_input", "Sentence", "").words


def test_every_view_of_a_chinese_upload():
    frame = sample_headlines("Chinese headlines").replace({"利率": MARKUP})
    visit = uploaded(frame[["topic", "headline"]])
    assert "Predicting topic (3 classes) from the character n-grams of headline" in visit.words
    assert list(visit.open_tab("text_view", "Mistakes").tables[1])[:3] == [
        "Precision",
        "Recall",
        "F1",
    ]
    visit.set("selectbox", "Tokens", "segmenter").open_tab("text_view", "Telling terms")
    assert "央行" in visit.charts[0]["layout"]["yaxis"]["ticktext"]
    visit.open_tab("text_view", "Score a file")
    visit.upload("File to score", "央行降息, 通胀回落\n收购股权\n", "new.txt")
    assert visit.tables[-1]["predicted"].tolist() == [MARKUP, "并购"]


def test_smoothing_and_a_test_file_change_the_scores():
    frame = sample_headlines("English headlines")
    visit = uploaded(frame[:60]).upload("Separate test file", frame[55:])
    assert "5 of 35 test rows also appear in training" in visit.words
    before = visit.tables[0]["Log loss"].tolist()
    assert visit.set("number_input", "Smoothing", 0.05).tables[0]["Log loss"].tolist() != before


def test_one_class_and_one_column_are_explained():
    frame = pd.DataFrame({"note": ["profit is up", "sales are down", "flat"], "label": "same"})
    assert "only one class" in uploaded(frame).words
    assert "one column" in uploaded(frame[["note"]]).words


def test_segmenting_with_the_sample_and_with_own_files():
    visit = Visit("Text", text_tab="Segment")
    assert "央行 / 宣布" in visit.words
    assert "The text is empty" in visit.set("text_area", "Text to segment", " ").words
    visit.upload("Train the segmenter on", CORPUS, "corpus.txt")
    assert "trained on 8 words of corpus.txt" in visit.words
    visit.upload("Gold file, to score against", "市场 宣布 上涨 了")
    assert [metric.value for metric in visit.app.metric] == ["1.000"] * 3
    assert "2 of 2 gold lines" in visit.upload("Gold file, to score against", CORPUS).words
    assert "今天 降息 了" in visit.upload("File to segment", "今天降息了").words
    assert "no spaces" in visit.upload("Train the segmenter on", CORPUS.replace(" ", "")).words
