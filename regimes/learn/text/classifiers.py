"""Naive Bayes and a linear SVM compared on labelled texts."""

from collections.abc import Iterable
from typing import Any

from regimes.data.files.documents import Tabular
from regimes.learn.compare.comparison import Comparison, compare
from regimes.learn.compare.estimators import OneAtATimeLinearSVC
from regimes.learn.compare.models import (
    BASELINE,
    MAJORITY,
    Lesson,
    Model,
    bernoulli_nb,
    multinomial_nb,
)
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.prepare.cells import as_frame, require_columns
from regimes.learn.prepare.folds import Plan
from regimes.learn.text.samples import sample_segmenter
from regimes.learn.text.segmenter import Segmenter
from regimes.learn.text.text_task import prepare_texts
from regimes.learn.text.tokens import Tokeniser, suited_tokens
from regimes.options import sort_options


def _svm(settings: ModelSettings, _lesson: Lesson) -> Any:
    # With more terms than texts, the dual solver is several times faster.
    return OneAtATimeLinearSVC(C=settings.C, tol=0.05, dual=True, random_state=0)


_COUNTING = ("smoothing", "priors")
TEXT_MODELS = {
    "bernoulli_nb": Model("Bernoulli NB", bernoulli_nb, _COUNTING, "presence"),
    "multinomial_nb": Model("Multinomial NB", multinomial_nb, _COUNTING, "counts"),
    "tfidf_nb": Model("TF-IDF + multinomial NB", multinomial_nb, _COUNTING, "tfidf"),
    "tfidf_svm": Model("TF-IDF + linear SVM", _svm, ("C",), "unit"),
    BASELINE: Model(MAJORITY.name, MAJORITY.build, view="counts"),
}


def compare_text_classifiers(
    train: Tabular,
    text: str,
    target: str,
    test: Tabular | None = None,
    tokens: str | None = None,
    *,
    longest: int = 2,
    segmenter: Segmenter | None = None,
    models: Iterable[str] = tuple(TEXT_MODELS),
    **options: Any,
) -> Comparison:
    """Validate text classifiers. `options` are the fields of `Plan` and `ModelSettings`.

    `tokens` is "words", "characters", "ngrams" or "segmenter". By default it suits the script.
    """
    plan, settings = sort_options(options, Plan, ModelSettings)
    frame, text, target = as_frame(train), str(text), str(target)
    require_columns(frame, [text, target])
    if tokens == "segmenter":
        segmenter = segmenter or sample_segmenter()
    tokeniser = Tokeniser(tokens or suited_tokens(frame[text]), longest, segmenter)
    tested = None if test is None else as_frame(test)
    task = prepare_texts(frame, text, target, tokeniser, plan, tested)
    return compare(task, TEXT_MODELS, models, settings)
