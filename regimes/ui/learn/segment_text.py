"""The Segment tab of the Text page."""

import html

import streamlit as st

from regimes.charts.learn.parts import matrix_chart
from regimes.data.files.typed_table import read_text
from regimes.errors import InputError
from regimes.learn.text.gold import score_segmenter
from regimes.learn.text.samples import sample_segmenter
from regimes.learn.text.segmenter import Segmenter
from regimes.learn.wording import counted
from regimes.ui.learn.files import KEPT
from regimes.ui.learn.results import show_notices
from regimes.ui.memory import progress_bar, remember
from regimes.ui.shell import explained
from regimes.ui.uploads import KeptFile, upload_file
from regimes.ui.widgets import draw, heading, note

_EXAMPLE = "央行宣布将利率下调25个基点，上海股票市场随即回升，多家银行的ETF价格明显提高。"
_SPACED = "A text file with a space between words, such as “市场 今天 上涨”."
_TAGS = "B begins a word, M is in its middle, E ends it, and S is a word on its own."
_MOST_TAGS_SHOWN, _LINES_SHOWN = 400, 10
_STYLE = """<style>
.tags { display: flex; flex-wrap: wrap; gap: 0.4rem; }
.tags > span { display: flex; flex-wrap: wrap; gap: 0.15rem; padding: 0.2rem 0.45rem;
  border-radius: 0.4rem; background: rgba(31, 119, 196, 0.14); text-align: center;
  font-size: 1.15rem; overflow-wrap: anywhere; }
.tags small { display: block; font-size: 0.75rem; opacity: 0.75; }
</style>"""


def choose_segmenter() -> tuple[Segmenter, str]:
    """The segmenter, and what it learned from."""
    file = upload_file("Train the segmenter on", "text_corpus", _SPACED)
    if file is None:
        return sample_segmenter(), "the word counts of jieba (Sun Junyi, MIT licence)"
    with st.spinner("Counting tags"):
        trained = remember(
            "text_segmenter", file.digest, lambda: Segmenter.train(read_text(file.upload)), keep=1
        )
    return trained, f"{counted(trained.n_words, 'word')} of {file.upload.name}"


def show_segment() -> None:
    with st.sidebar:
        segmenter, origin = choose_segmenter()
        gold = upload_file("Gold file, to score against", "text_gold", _SPACED)
        unspaced = upload_file("File to segment", "text_unspaced", "Any text file.")
    heading("Word segmentation")
    with st.container(key="what_was_read"):
        st.text(f"A hidden Markov model, trained on {origin}.")
    for file, show in ((gold, _show_scores), (unspaced, _segment_file)):
        if file:
            with explained():
                show(segmenter, file)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show_words(segmenter, st.text_area("Text to segment", _EXAMPLE, key="text_cut", **KEPT))
    with right:
        st.subheader("Learned transitions", False, help="An empty cell can never happen.")
        shares = segmenter.transitions
        chart = matrix_chart(shares.where(shares > 0), shares, ".3f", ("After", "Next tag"))
        draw(chart, "The probability of each tag after each other")


def _show_words(segmenter: Segmenter, text: str) -> None:
    if not text.strip():
        note("The text is empty. Type or paste a sentence to see its words.")
        return
    st.subheader("Words", False)
    st.text(" / ".join(segmenter.cut(text)))
    st.subheader("Tags", False)
    tagged, cells = segmenter.tag(text), []
    for unit, tag in tagged[:_MOST_TAGS_SHOWN]:
        cell = f"<span>{html.escape(unit)}<small>{tag}</small></span>"
        opening, closing = "<span>" if tag in "BS" else "", "</span>" if tag in "ES" else ""
        cells.append(opening + cell + closing)
    st.html(f'{_STYLE}<div class="tags">{"".join(cells)}</div>')
    cut_short = f" Only the first {_MOST_TAGS_SHOWN} are shown."
    if len(tagged) <= _MOST_TAGS_SHOWN:
        cut_short = ""
    st.caption(_TAGS + cut_short)


def _show_scores(segmenter: Segmenter, file: KeptFile) -> None:
    with st.spinner("Scoring"):
        key = (segmenter, file.digest)
        found, notices = remember(
            "text_scores", key, lambda: score_segmenter(segmenter, read_text(file.upload)), keep=1
        )
    show_notices(notices)
    figures = (
        ("Word precision", found.precision, "The share of its words that the gold file has too."),
        ("Word recall", found.recall, f"The share of the {found.gold_words:,} gold words found."),
        ("Word F1", found.f1, "Precision and recall in one figure."),
    )
    with st.container(horizontal=True):
        for name, value, meaning in figures:
            st.metric(name, f"{value:.3f}", help=meaning, border=True)


def _segment_file(segmenter: Segmenter, file: KeptFile) -> None:
    def cut_lines() -> list[str]:
        text, done = read_text(file.upload), []
        if not text.strip():
            raise InputError(f"{file.upload.name} is empty. Choose a file with some text.")
        lines = text.removesuffix("\n").split("\n")
        with progress_bar("Segmenting") as progress:
            for line in lines:
                done.append(" ".join(segmenter.cut(line)))
                progress(len(done) / len(lines))
        return done

    lines = remember("text_segmented", (segmenter, file.digest), cut_lines, keep=1)
    with st.container(border=True):
        st.text("\n".join(line[:120] for line in lines[:_LINES_SHOWN]))
        st.download_button(
            f"Download {counted(len(lines), 'segmented line')}",
            lambda: "\n".join([*lines, ""]).encode(),
            "segmented.txt",
            "text/plain",
            on_click="ignore",
            icon=":material/download:",
        )
