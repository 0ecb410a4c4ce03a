"""The Classify tab of the Text page."""

from collections.abc import Callable, Hashable
from functools import partial

import pandas as pd
import streamlit as st

from regimes.charts.learn.parts import bar_chart
from regimes.data.files.typed_table import read_text
from regimes.errors import InputError
from regimes.learn.compare.comparison import Comparison
from regimes.learn.prepare.target import likely_target
from regimes.learn.text.classifiers import TEXT_MODELS
from regimes.learn.text.samples import HEADLINES, sample_headlines
from regimes.learn.text.terms import read_sentence, telling_terms
from regimes.learn.text.text_task import TextTask, likely_text, prepare_texts
from regimes.learn.text.tokens import LONGEST_NGRAMS, TOKENS, Tokeniser, suited_tokens
from regimes.ui import controls
from regimes.ui.learn.files import KEPT, NamedTable, read_uploaded, upload_table
from regimes.ui.learn.results import (
    choose_model,
    compared,
    derived,
    in_grid,
    introduce,
    show_leaderboard,
    show_mistakes,
    show_notices,
    show_predictions,
)
from regimes.ui.learn.segment_text import choose_segmenter
from regimes.ui.learn.settings import choose_settings
from regimes.ui.learn.validation import choose_plan, choose_test
from regimes.ui.memory import remember
from regimes.ui.shell import NothingYet, lazy_tabs
from regimes.ui.uploads import KeptFile, upload_file
from regimes.ui.widgets import draw, note
from regimes.words.figures import chance

_MADE_UP = (
    "These headlines are model-written and model-labelled, to show how the page works. "
    "Scores on them say nothing about real text."
)
_TOKENS_HELP = "What the models count. Text without spaces does best with character n-grams."
_SENTENCES = dict(
    zip(HEADLINES, ("Central bank hints at a rate cut", "央行暗示可能降息"), strict=True)
)
_MOST_CLASSES_SHOWN = 12


def show_classify() -> None:
    with st.sidebar:
        table, uploaded = _choose_table()
        key, prepare = _choose_task(table, uploaded)
    with st.spinner("Counting terms"):
        task = remember("text_task", key, prepare, keep=1)
    with st.sidebar.expander("Model settings"):
        settings = choose_settings("text", TEXT_MODELS.values(), task.classes)
    tokens = TOKENS[task.tokeniser.kind].lower()
    introduce(table.name, task, f"the {tokens} of {task.text}", "" if uploaded else _MADE_UP)
    comparison = compared("text", task, TEXT_MODELS, TEXT_MODELS, settings)
    show_notices(comparison.notices)
    show_leaderboard(comparison, leave_out="f1")
    parts = {
        "Try a sentence": partial(_show_sentence, comparison, table),
        "Mistakes": partial(show_mistakes, "text", comparison),
        "Telling terms": partial(_show_terms, comparison),
        "Score a file": partial(_score_file, comparison, task.text),
    }
    lazy_tabs("text_view", dict(parts))


def _choose_table() -> tuple[NamedTable, bool]:
    kinds = ("Sample", "Upload")
    if controls.segments("Texts", "text_source", kinds, "Sample", width="stretch") == "Sample":
        name = controls.select("Sample texts", "text_sample", HEADLINES)
        return NamedTable(name, sample_headlines(name), name), False
    table = upload_table("Labelled texts", "text_file", "CSV, Excel or Parquet, a text to a row.")
    if table is None:
        raise NothingYet("Drop a table with a text and a label column in the sidebar.")
    return table, True


def _choose_task(table: NamedTable, uploaded: bool) -> tuple[Hashable, Callable[[], TextTask]]:
    """A key that changes whenever the task would, and how to make it."""
    frame, names = table.frame, list(table.frame.columns)
    if len(names) < 2:
        raise InputError("The table has one column. It needs one of texts and one of labels.")
    usual = remember("text_usual", table.key, lambda: likely_text(frame))
    key = f"{table.key}"
    text = st.selectbox("Text column", names, names.index(usual), key=f"text_text:{key}", **KEPT)
    names.remove(text)
    key += f":{text}"
    usual = remember("text_usual_label", key, lambda: likely_target(frame[names]))
    label = st.selectbox("Label column", names, names.index(usual), key=f"text_label:{key}", **KEPT)
    tokeniser = _choose_tokeniser(frame[text], key)
    with st.expander("Validation"):
        test = choose_test("text", table) if uploaded else None
        plan = None if test else choose_plan("text")
    work = partial(prepare_texts, frame, text, label, tokeniser, plan, test and test.frame)
    return (key, label, tokeniser, plan, test and test.key), work


def _choose_tokeniser(texts: pd.Series, key: str) -> Tokeniser:
    usual = list(TOKENS).index(remember("text_script", key, lambda: suited_tokens(texts)))
    key = f"text_tokens:{key}"
    kind = st.selectbox("Tokens", TOKENS, usual, TOKENS.__getitem__, key, _TOKENS_HELP, **KEPT)
    if kind == "ngrams":
        longest = st.radio("Longest n-gram", LONGEST_NGRAMS, key="text_n", horizontal=True, **KEPT)
        return Tokeniser(kind, longest)
    return Tokeniser(kind, segmenter=choose_segmenter()[0] if kind == "segmenter" else None)


def _show_sentence(comparison: Comparison, table: NamedTable) -> None:
    example, key = _SENTENCES.get(str(table.key), ""), f"text_sentence:{table.key}"
    sentence = st.text_input("Sentence", example, key=key, **KEPT)
    if not sentence.strip():
        note("The text is empty. Type a sentence and press Enter to see each model's answer.")
        return
    readings = derived("text_read", comparison, read_sentence, sentence)
    for cell, model in in_grid([key for key in TEXT_MODELS if key in readings], 4):
        reading = readings[model]
        with cell, st.container(border=True, gap="xsmall"):
            st.caption(TEXT_MODELS[model].name)
            sure = "" if reading.probability is None else f" ({chance(reading.probability)})"
            st.text(f"{reading.label}{sure}\nahead of {reading.runner_up}")
            chart = bar_chart(reading.terms)
            draw(chart, "The terms behind the answer", f"text_reading_{model}")
    st.caption("A bar to the right speaks for the answer, and one to the left for the runner-up.")


def _show_terms(comparison: Comparison) -> None:
    model = choose_model("text", comparison)
    terms = derived("text_terms", comparison, telling_terms, model)
    classes = shown = list(comparison.task.classes)
    if len(classes) > _MOST_CLASSES_SHOWN:
        shown = st.multiselect("Classes", classes, classes[:_MOST_CLASSES_SHOWN])
    st.caption(
        "A bar is a term's weight for the class over its closest rival. Terms that are both "
        "strong and common come first."
    )
    for cell, name in in_grid(shown, min(len(classes), 4)):
        with cell:
            st.text(name)
            code = classes.index(name)
            draw(bar_chart(terms[name]), "Telling terms", f"text_terms_{code}")


def _score_file(comparison: Comparison, text: str) -> None:
    model = choose_model("text", comparison)
    hint = "A table with the same text column, or a .txt file with a text on each line."
    file = upload_file("File to score", "text_new", hint)
    if file is None:
        return
    if file.upload.name.lower().removesuffix(".gz").endswith(".txt"):
        lines = remember("text_lines", file.digest, lambda: _lines(file), 1)
        if not lines or text not in lines[0].split("\t"):
            frame = pd.DataFrame({text: lines})
            show_predictions("text", comparison, model, NamedTable("", frame, file.digest))
            return
    show_predictions("text", comparison, model, read_uploaded(file, "text_new"))


def _lines(file: KeptFile) -> list[str]:
    """Not `splitlines`, which also cuts a text at a form feed or a paragraph sign."""
    text = read_text(file.upload)
    return text.removesuffix("\n").split("\n") if text else []
