"""What was read from the prices' source, and the controls that change or settle it."""

import streamlit as st

from regimes.data.history import Prices
from regimes.data.prices import read_prices
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.labelling import Labelling
from regimes.ui.reading import FileReading, answers_for
from regimes.ui.uploads import KeptFile
from regimes.ui.widgets import heading, note, problem
from regimes.words.data import what_was_read

_SPLITS = {"adjust": "A split: adjust the prices", "keep": "A real move: keep it"}
_NOTICES_IN_VIEW = 3
_WARNING = ":orange[:material/warning:]"


def split_answers() -> dict[str, str]:
    """Every choice about a possible split, by the digest of its history."""
    answers = st.session_state.get("answers", {})
    return {digest: one["splits"] for digest, one in answers.items() if one.get("splits")}


def read_upload(file: KeptFile) -> Prices:
    """Ends the page with a question if the file leaves one open, or with why it is unusable."""
    reading = _reading(file)
    try:
        return reading.read(read_prices)
    except InputError as error:
        heading(file.upload.name)
        if isinstance(error, ChoiceNeeded):
            note(error.question, ":orange[:material/help:]")
        else:
            problem(str(error))
        reading.ask(error)
    return st.stop()


def show_what_was_read(prices: Prices, file: KeptFile | None) -> None:
    """One line, with controls where there is a file."""
    origin = prices.origin
    with st.container(horizontal=True, vertical_alignment="center", key="what_was_read"):
        st.text(what_was_read(prices), width="stretch")
        if not file:
            return
        reading = _reading(file)
        if origin.symbols:
            reading.select("symbol", origin.symbols, label_visibility="collapsed")
        offers = {
            "sheet": (origin.sheets, origin.sheet),
            "date_column": (origin.date_columns, origin.date_column),
            "price_column": (origin.number_columns, origin.price_column),
            "volume_column": ((*origin.number_columns, "none"), origin.volume_column),
        }
        reading.show(prices.frame.reset_index(), offers)


def _reading(file: KeptFile) -> FileReading:
    return FileReading(file, file.digest, "upload")


def show_notices(prices: Prices, digest: str) -> None:
    """Each notice about the data. A possible split comes first, with its choice."""
    notices = sorted(prices.notices, key=lambda notice: notice.kind != "possible_split")
    if not notices:
        return
    with st.container(gap="xsmall"):
        for notice in notices[:_NOTICES_IN_VIEW]:
            note(notice.message, _WARNING)
            if notice.kind == "possible_split":
                _ask_about_split(digest)
        if rest := notices[_NOTICES_IN_VIEW:]:
            with st.expander(f"{len(rest)} more about the data", type="compact"):
                for notice in rest:
                    note(notice.message, _WARNING)


def show_fit_notices(labelling: Labelling) -> None:
    """The notices that the fit adds to those about the data."""
    for notice in labelling.notices:
        if notice not in labelling.study.prices.notices:
            note(notice.message, _WARNING)


def _ask_about_split(digest: str) -> None:
    answers, key = answers_for(digest), f"splits:{digest}"
    st.selectbox(
        "Treat the jump as",
        _SPLITS,
        list(_SPLITS).index(answers["splits"]) if answers.get("splits") else None,
        _SPLITS.__getitem__,
        key,
        on_change=lambda: answers.update(splits=st.session_state[key]),
        placeholder="Choose one",
        width=300,
    )
