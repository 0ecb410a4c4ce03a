import re
from itertools import product

import numpy as np
import pytest

import regimes
from regimes.data.files.typed_table import read_text
from regimes.learn.text.gold import score_segmenter, score_words
from regimes.learn.text.samples import sample_segmenter

LINES = ["央行 今天 宣布 降息", "股票市场 在 １２月 上涨 。", "", "A股 今天 涨 了 3%"]


@pytest.fixture(scope="module")
def segmenter():
    return regimes.Segmenter.train(LINES)


def test_training_counts_tags_within_lines():
    trained = regimes.Segmenter.train(["甲乙 丙", "甲丁乙 甲乙"], smoothing=1e-12)
    expected = [[0, 1 / 3, 2 / 3, 0], [0, 0, 1, 0], [0.5, 0, 0, 0.5], [0.5, 0, 0, 0.5]]
    np.testing.assert_allclose(trained.transitions, expected, atol=1e-9)
    np.testing.assert_allclose(trained.model.start, [1, 0, 0, 0], atol=1e-9)
    assert (trained.transitions.to_numpy() == 0).sum() == 8


def test_the_path_is_the_best_of_all(segmenter, random):
    model = segmenter.model
    symbols = random.integers(5, model.emissions.shape[1], 5)

    def probability(path):
        moves = model.transitions[path[:-1], path[1:]]
        return model.start[path[0]] * moves.prod() * model.emissions[path, symbols].prod()

    best = max(probability(np.array(path)) for path in product(range(4), repeat=5))
    path, weight = model.best_path(symbols)
    assert (probability(path), np.exp(weight)) == pytest.approx((best, best), rel=1e-9, abs=0)


def test_known_words_are_found_at_either_width(segmenter):
    assert segmenter.cut("央行在12月宣布降息。") == ["央行", "在", "12月", "宣布", "降息", "。"]
    assert segmenter.cut("") == segmenter.cut(" \n") == []


def test_any_text_is_kept_whole_with_possible_tags_and_unbroken_runs(segmenter, random):
    alphabet = list("央行今天涨了龘𠮷。，%.,09０９aZｂＺé\u0301 \n\t\u3000\x00😀\ud800")
    runs = re.compile("[09０９aZｂＺé]{2}")
    for _ in range(300):
        text = "".join(alphabet[k] for k in random.integers(len(alphabet), size=25))
        words = segmenter.cut(text)
        assert "".join(words) == "".join(text.split())
        assert re.fullmatch("(BM*E|S)*", "".join(tag for _, tag in segmenter.tag(text)))
        assert runs.findall(" ".join(words)) == runs.findall(text)


@pytest.mark.parametrize("run", ["3.14", "１２．５", "1,250,000", "iPhone15", "ＧＤＰ", "Société"])
def test_the_sample_leaves_a_run_as_a_word(run):
    assert run in sample_segmenter().cut(f"我们认为{run}非常重要")


def test_parts_of_speech_are_dropped():
    tagged = regimes.Segmenter.train("[中央/n 银行/n]nt 降息/v")
    plain = regimes.Segmenter.train("中央 银行 降息")
    np.testing.assert_array_equal(tagged.model.emissions, plain.model.emissions)


def test_words_are_scored_by_position():
    scores = score_words(lambda _: ["上", "上海", "了"], ["上上 海 了"])
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 3,) * 3)
    scores = score_words(list, ["上海 了"])
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 3, 1 / 2, 0.4))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "is empty"),
        (" \n ", "is empty"),
        (["央行降息", "市场上涨"], "no spaces"),
        (["央行今天宣布降息， 股票市场随即明显上涨。"], "no spaces"),
        ([None], "lines of text"),
    ],
)
def test_unusable_corpora_are_explained(lines, message):
    with pytest.raises(regimes.InputError, match=message):
        regimes.Segmenter.train(lines)


def test_the_peking_university_bakeoff(shared_data):
    trained = regimes.Segmenter.train(read_text(shared_data / "text/peoples-daily-1998-01.txt.gz"))
    assert score_words(trained.cut, read_text(shared_data / "text/pku-test-gold.txt.gz")).f1 >= 0.81


@pytest.mark.parametrize("divider", [" / ", "/ ", " | ", " ／ "])
def test_a_divider_between_words_is_no_word(divider):
    lines = [["市场", "今天", "上涨"], ["涨幅", "1", "/", "2"], ["好"]]
    text = "\n".join(divider.join(words) for words in lines)
    assert regimes.Segmenter.train(text).n_words == 8
    assert score_words(list, text).gold_words == 8
    assert regimes.Segmenter.train("\n".join(map(" ".join, lines))).n_words == 8


def test_gold_lines_from_the_training_text_are_counted():
    trained = regimes.Segmenter.train("央行 宣布 降息 。 市场 今天 上涨 。")
    assert not score_segmenter(trained, "市场 宣布 上涨 。")[1]
    (notice,) = score_segmenter(trained, "市场 今天 上涨 。\n市 场 降息")[1]
    assert notice.message.startswith("1 of 2 gold lines")
    assert notice.message.endswith("word F1 is 0.400.")
