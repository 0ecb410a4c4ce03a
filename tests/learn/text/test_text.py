"""Tokens and text classifiers."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import regimes
from regimes.learn.text import tokens
from regimes.learn.text.samples import sample_headlines
from regimes.learn.text.terms import read_sentence, telling_terms
from regimes.learn.text.tokens import Tokeniser


@pytest.fixture
def english():
    return sample_headlines("English headlines").copy()


def compared(frame, *more, **options):
    return regimes.compare_text_classifiers(frame, "headline", "topic", *more, **options)


def counted(tokeniser, *texts):
    matrix, terms = tokeniser.count(pd.Series(texts))
    spelled = tokeniser.spell(terms)
    return [{t: n for t, n in zip(spelled, row, strict=True) if n} for row in matrix.toarray()]


@pytest.mark.parametrize(
    ("tokeniser", "text", "expected"),
    [
        (Tokeniser("words"), "Up, UP; ｕｐ 5%", "up up up 5"),
        (Tokeniser("words"), "Café हिन्दी", "café हिन्दी"),
        (Tokeniser("words"), "央行 宣布 降息", "央行 宣布 降息"),
        (Tokeniser("words"), "央行宣布降息ETF", "央 行 宣 布 降 息 etf"),
        (Tokeniser("characters"), "降息, Aa𠮷", "降 息 a a 𠮷"),
        (Tokeniser("ngrams"), "降息， 了", "降 息 了 降息 息␣ ␣了 了␣"),
        (Tokeniser("ngrams", 3), "abc", "a b c ab bc c␣ abc bc␣"),
        (
            Tokeniser("segmenter", 2, regimes.Segmenter.train(["央行 降息"])),
            "央行降息",
            "央行 降息",
        ),
    ],
)
def test_tokens(tokeniser, text, expected):
    wanted = Counter(expected.split())
    assert counted(tokeniser, text, None, "?", text) == [wanted, {}, {}, wanted]


@pytest.mark.parametrize("kind", ["words", "ngrams"])
def test_counts_do_not_depend_on_the_size_of_a_piece(english, monkeypatch, kind):
    texts = ["", *english["headline"][:12], "!" * 300, ""]
    whole = counted(Tokeniser(kind), *texts)
    monkeypatch.setattr(tokens, "_BYTES_AT_ONCE", 100)
    assert counted(Tokeniser(kind), *texts) == whole


def test_default_tokens_suit_the_script(english):
    assert compared(english, models=[]).task.tokeniser.kind == "words"
    chinese = compared(sample_headlines("Chinese headlines"))
    assert chinese.task.tokeniser.kind == "ngrams"
    assert chinese.verdict.beats_baseline


@pytest.mark.parametrize(
    ("key", "steps"),
    [
        ("bernoulli_nb", [BernoulliNB(alpha=0.3)]),
        ("multinomial_nb", [MultinomialNB(alpha=0.3)]),
        ("tfidf_nb", [TfidfTransformer(norm=None, sublinear_tf=True), MultinomialNB(alpha=0.3)]),
    ],
)
def test_each_fold_equals_a_pipeline_that_saw_only_its_training_rows(english, key, steps):
    result = compared(english, smoothing=0.3, models=[key], repeats=1)
    pipeline, expected = make_pipeline(CountVectorizer(token_pattern=r"\w+"), *steps), []
    for train, test in result.task.validation.folds:
        pipeline.fit(english["headline"][train], english["topic"][train])
        expected.append(pipeline.predict_proba(english["headline"][test]))
    np.testing.assert_allclose(result.trials[key].answers.scores, np.vstack(expected), atol=1e-9)


def test_duplicates_stay_in_one_fold_and_are_reported_in_a_test_file(english):
    shouted = english.assign(headline=english["headline"].str.upper() + "!")
    for train, test in compared(pd.concat([english, shouted]), models=[]).task.validation.folds:
        assert not set(train % 90) & set(test % 90)
    result, alone = compared(english[:60], shouted[50:]), compared(english[:60], english[60:])
    assert "10 of 40" in result.notices[0].message
    assert result.scores["unseen_accuracy"].tolist() == alone.scores["accuracy"].tolist()


@pytest.mark.parametrize("topics", [["Deals", "Rates"], ["Deals", "Earnings", "Rates"]])
def test_terms_explain_classes_and_sentences(english, topics):
    result = compared(english[english["topic"].isin(topics)], repeats=1)
    readings = read_sentence(result, "Inflation and bond yields jump on takeover")
    assert len(readings) == 4
    for model, reading in readings.items():
        assert "inflation" in telling_terms(result, model)["Rates"].index
        assert reading.label == "Rates"
        assert reading.terms["inflation"] > 0
    for sentence, message in (("  ", "empty"), ("zzz", "None of this text's terms")):
        with pytest.raises(regimes.InputError, match=message):
            read_sentence(result, sentence)


def test_a_new_file_is_labelled_and_blank_texts_are_not(english):
    english.loc[0, "headline"] = None
    result = compared(english, repeats=1)
    assert "1 row with no text" in result.notices[0].message
    scored = result.predict(pd.DataFrame({"title": ["Quarterly profit rises", ""]}))
    assert scored["predicted"].fillna("").tolist() == ["Earnings", ""]


@pytest.mark.parametrize("kind", ["words", "ngrams"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"headline": ""}, "headline is empty in every row"),
        ({"headline": np.nan}, "headline is empty in every row"),
        ({"topic": "Rates"}, "only one class"),
        ({"headline": "always the same"}, "3 different rows"),
    ],
)
def test_unusable_texts_are_explained(english, kind, change, message):
    with pytest.raises(regimes.InputError, match=message):
        compared(english.assign(**change), tokens=kind)


def test_the_textbooks_table_and_better(shared_data):
    train, test = (
        regimes.read_table(shared_data / f"text/fudan-{part}.csv.gz") for part in ("train", "test")
    )
    result = regimes.compare_text_classifiers(train, "content", "label", test, "characters")
    assert result.scores["weighted_f1"][:3].tolist() == pytest.approx([0.78, 0.88, 0.89], abs=0.01)
    default = regimes.compare_text_classifiers(train, "content", "label", test)
    assert default.scores["weighted_f1"].max() >= 0.95


def test_the_phrasebank_works_as_it_is(shared_data):
    path = shared_data / "text/phrasebank.csv"
    result = regimes.compare_text_classifiers(path, "content", "result")
    assert result.task.classes == ("negative", "neutral", "positive")
    assert result.scores.at["tfidf_svm", "accuracy"] > 0.75
