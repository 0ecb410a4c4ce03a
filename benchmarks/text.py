"""Text classifiers against scikit-learn pipelines, and the segmenter against jieba's HMM.

Run from the project's root, with REGIMES_TEST_DATA set: python benchmarks/text.py
"""

import os
import sys
import timeit
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter

from jieba import finalseg
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import regimes
from regimes.data.files.typed_table import read_text
from regimes.learn.text.gold import score_words


def classify(folder: Path) -> None:
    train, test = (
        regimes.read_table(folder / f"fudan-{part}.csv.gz") for part in ("train", "test")
    )
    compare, seconds = regimes.compare_text_classifiers, {}
    for tokens in ("characters", None):
        started = perf_counter()
        scores = compare(train, "content", "label", test, tokens).scores
        seconds[tokens] = perf_counter() - started
        print(f"Regimes, {tokens or 'default'} tokens: {seconds[tokens]:.2f} s")
        print(scores[["weighted_f1", "accuracy", "unseen_accuracy"]].round(3))

    weights = TfidfTransformer(norm=None, sublinear_tf=True)
    started = perf_counter()
    for steps in ([BernoulliNB()], [MultinomialNB()], [weights, MultinomialNB()]):
        pipeline = make_pipeline(CountVectorizer(token_pattern=r"\w"), *steps)
        pipeline.fit(train["content"].fillna(""), train["label"])
        f1 = f1_score(test["label"], pipeline.predict(test["content"]), average="weighted")
        print(f"scikit-learn, {' + '.join(list(pipeline.named_steps)[1:])}: weighted F1 {f1:.3f}")
    theirs = perf_counter() - started
    print(f"scikit-learn: {theirs:.2f} s, {theirs / seconds['characters']:.1f} times as long\n")


def segment(folder: Path) -> None:
    corpus = read_text(folder / "peoples-daily-1998-01.txt.gz")
    gold = read_text(folder / "pku-test-gold.txt.gz")
    train, started = regimes.Segmenter.train, perf_counter()
    segmenter = train(corpus)
    print(f"Trained on {segmenter.n_words:,} words in {perf_counter() - started:.2f} s")
    lines = ["".join(line.split()) for line in gold.splitlines()]

    def speed(name: str, cut: Callable[[str], Iterable[str]]) -> float:
        f1 = score_words(cut, gold).f1
        runs = timeit.repeat(lambda: [list(cut(line)) for line in lines], number=1, repeat=5)
        per_second = sum(map(len, lines)) / min(runs)
        print(f"{name}: word F1 {f1:.3f}, {per_second:,.0f} characters a second")
        return per_second

    ours, theirs = speed("Regimes", segmenter.cut), speed("jieba's HMM", finalseg.cut)
    print(f"{ours / theirs:.1f} times as fast, line by line")


if __name__ == "__main__":
    if "REGIMES_TEST_DATA" not in os.environ:
        print("Skipped: set REGIMES_TEST_DATA to the folder that holds text/.")
        sys.exit()
    classify(Path(os.environ["REGIMES_TEST_DATA"], "text"))
    segment(Path(os.environ["REGIMES_TEST_DATA"], "text"))
