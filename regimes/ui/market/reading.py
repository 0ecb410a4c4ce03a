"""What was read from the prices' source, and the controls that change or settle it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from regimes.data.history import Prices
from regimes.data.prices import read_prices
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.labelling import Labelling
from regimes.ui.memory import remember
from regimes.ui.uploads import KeptFile
from regimes.ui.widgets import heading, note, problem
from regimes.words.data import DECIMAL_MARKS, what_was_read

_LABELS = {
    "symbol": "Symbol",
    "sheet": "Sheet",
    "price_column": "Price column",
    "volume_column": "Volume column",
    "date_column": "Date column",
    "date_order": "Date order",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
    "splits": "Treat the jump as",
}
_MEANINGS = {
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "decimal": DECIMAL_MARKS,
    "splits": {"adjust": "A split: adjust the prices", "keep": "A real move: keep it"},
}
_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp1254", "gb18030", "big5", "cp932",
)  # fmt: skip
_NOTICES_IN_VIEW = 3
_WARNING = ":orange[:material/warning:]"


def answers_for(digest: str) -> dict[str, Any]:
    """The user's choices about one file or history. They never carry over to another."""
    answers: dict[str, Any] = st.session_state.setdefault("answers", {}).setdefault(digest, {})
    return answers


def split_answers() -> dict[str, str]:
    """Every choice about a possible split, by the digest of its history."""
    answers = st.session_state.get("answers", {})
    return {digest: one["splits"] for digest, one in answers.items() if one.get("splits")}


def read_upload(file: KeptFile) -> Prices:
    """Ends the page with a question if the file leaves one open, or with why it is unusable."""
    answers = answers_for(file.digest)
    try:
        with st.spinner("Reading the file"):
            key = (file.digest, *answers.items())
            return remember("upload", key, lambda: read_prices(file.upload, **answers), keep=1)
    except ChoiceNeeded as open_question:
        heading(file.upload.name)
        note(open_question.question, ":orange[:material/help:]")
        _control(file.digest, open_question.option, open_question.choices, "Choose one")
    except InputError as error:
        heading(file.upload.name)
        problem(str(error))
        with st.popover("Change how it is read", icon=":material/tune:"):
            _spelling_controls(file)
    if any(answers.values()):
        st.button("Undo my choices for this file", on_click=answers.clear, icon=":material/undo:")
    return st.stop()


def show_what_was_read(prices: Prices, file: KeptFile | None) -> None:
    """One line, with controls where there is a file."""
    origin = prices.origin
    with st.container(horizontal=True, vertical_alignment="center", key="what_was_read"):
        st.text(what_was_read(prices), width="stretch")
        if not file:
            return
        if origin.symbols:
            _control(file.digest, "symbol", origin.symbols, origin.symbol, labelled=False)
        with st.popover("Change", icon=":material/tune:", size="small"):
            if len(origin.sheets) > 1:
                _control(file.digest, "sheet", origin.sheets, origin.sheet)
            columns = origin.number_columns
            _control(file.digest, "price_column", columns, origin.price_column)
            _control(file.digest, "volume_column", (*columns, "none"), origin.volume_column)
            _spelling_controls(file)


def show_notices(prices: Prices, digest: str) -> None:
    """Each notice about the data. A possible split comes first, with its choice."""
    notices = sorted(prices.notices, key=lambda notice: notice.kind != "possible_split")
    if not notices:
        return
    with st.container(gap="xsmall"):
        for notice in notices[:_NOTICES_IN_VIEW]:
            note(notice.message, _WARNING)
            if notice.kind == "possible_split":
                _control(digest, "splits", tuple(_MEANINGS["splits"]), "Choose one")
        if rest := notices[_NOTICES_IN_VIEW:]:
            with st.expander(f"{len(rest)} more about the data", type="compact"):
                for notice in rest:
                    note(notice.message, _WARNING)


def show_fit_notices(labelling: Labelling) -> None:
    """The notices that the fit adds to those about the data."""
    for notice in labelling.notices:
        if notice not in labelling.study.prices.notices:
            note(notice.message, _WARNING)


def _control(
    digest: str, option: str, choices: Sequence[str], unset: object, labelled: bool = True
) -> None:
    """A select box whose value outlives it, since it is gone once its question is answered."""
    answers = answers_for(digest)
    key = f"{option}:{digest}:{answers.get(option)}"

    def store() -> None:
        if option == "sheet":
            answers.clear()  # they were about another sheet's columns
        answers[option] = st.session_state[key]

    meaning: Callable[[str], str] = _MEANINGS[option].__getitem__ if option in _MEANINGS else str
    st.selectbox(
        _LABELS[option],
        choices,
        index=choices.index(answers[option]) if answers.get(option) in choices else None,
        format_func=meaning,
        key=key,
        on_change=store,
        placeholder="none" if unset is None else str(unset),
        label_visibility="visible" if labelled else "collapsed",
        width=300 if labelled else 180,
    )


def _spelling_controls(file: KeptFile) -> None:
    for option in ("date_order", "decimal"):
        _control(file.digest, option, tuple(_MEANINGS[option]), "Automatic")
    _control(file.digest, "encoding", _ENCODINGS, "Automatic")
