"""What was read from an upload, and the controls that change or settle it, for every page."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.files.layout import HEAD_ROWS
from regimes.data.files.sources import CODE_PAGES
from regimes.data.files.typed_table import list_sheets
from regimes.errors import ChoiceNeeded, InputError
from regimes.ui.memory import Result, remember
from regimes.ui.uploads import KeptFile
from regimes.ui.widgets import show_frame
from regimes.words.data import DECIMAL_MARKS, RETURN_UNITS

#: For each option, its choices and the one that is in use.
Offers = Mapping[str, tuple[Sequence[str], object]]

_LABELS = {
    "symbol": "Symbol",
    "sheet": "Sheet",
    "date_column": "Date column",
    "price_column": "Price column",
    "returns": "The column holds",
    "volume_column": "Volume column",
    "date_order": "Date order",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
}
_MEANINGS = {
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "decimal": DECIMAL_MARKS,
    "returns": RETURN_UNITS,
}
_ENCODINGS = ("utf-8", *CODE_PAGES, "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_COLUMNS = ("price_column", "volume_column")
# A new answer makes these others meaningless.
_OUTDATES = {
    "sheet": ("symbol", "date_column", *_COLUMNS, "header_row", "footer_rows"),
    "header_row": ("symbol", "date_column", *_COLUMNS),
    "encoding": ("symbol", "date_column", *_COLUMNS),
    "symbol": _COLUMNS,
}
_AUTOMATIC = ""
_ROWS_AT_EACH_END, _MOST_COLUMNS = 3, 50
_WIDTH = 200


def answers_for(key: str) -> dict[str, Any]:
    """The user's choices about one file or history. They never carry over to another."""
    answers: dict[str, Any] = st.session_state.setdefault("answers", {}).setdefault(key, {})
    return answers


@dataclass(frozen=True)
class FileReading:
    """One use of an upload. `key` names the answers about it, and `shelf` its result."""

    file: KeptFile
    key: str
    shelf: str

    @property
    def answers(self) -> dict[str, Any]:
        return answers_for(self.key)

    def read(self, reader: Callable[..., Result], **more: Any) -> Result:
        """What the reader makes of the file, with the answers as its options."""
        with st.spinner("Reading the file"):
            options = self.answers | more
            key = (self.key, *options.items())
            return remember(self.shelf, key, lambda: reader(self.file.upload, **options), keep=1)

    def show(self, frame: pd.DataFrame, offers: Offers) -> None:
        """The first and last rows as they were parsed, above every control."""
        rows = range(len(frame))
        ends = sorted({*rows[:_ROWS_AT_EACH_END], *rows[-_ROWS_AT_EACH_END:]})
        shown = frame.iloc[ends, :_MOST_COLUMNS].set_axis([f"{row + 1:,}" for row in ends])
        with st.popover("Check or change", icon=":material/tune:", size="small"):
            st.caption("The first and last rows, as read")
            days = {
                name: st.column_config.DateColumn(format="YYYY-MM-DD")
                for name, moments in shown.select_dtypes("datetime").items()
                if moments.equals(moments.dt.normalize())
            }
            show_frame(shown.rename_axis("Row"), column_config=days)
            self._controls(offers)

    def ask(self, error: InputError, offers: Offers | None = None) -> None:
        """The control that answers a question, and the others in case the question is wrong."""
        asked = error.option if isinstance(error, ChoiceNeeded) else None
        if isinstance(error, ChoiceNeeded):
            self.select(error.option, error.choices)
        sheets: Sequence[str] = ()
        with suppress(InputError):
            key, upload = self.file.digest, self.file.upload
            sheets = remember(f"{self.shelf}:sheets", key, lambda: list_sheets(upload), 1)
        with st.popover("Change how it is read", icon=":material/tune:"):
            self._controls({"sheet": (sheets, None), **(offers or {})}, asked)

    def select(self, option: str, choices: Sequence[str], **more: Any) -> None:
        """A select box whose value outlives it, since it is gone once its question is answered."""
        answer = self.answers.get(option, _AUTOMATIC)
        meanings = _MEANINGS.get(option, {}) | {_AUTOMATIC: more.pop("automatic", "")}
        st.selectbox(
            _LABELS[option],
            choices,
            None,
            lambda choice: meanings.get(choice, choice),
            placeholder="Choose one",
            **self._bound(option, answer if answer in choices else None) | more,
        )

    def _controls(self, offers: Offers, asked: str | None = None) -> None:
        sheets = offers["sheet"][0]
        spellings = {o: (tuple(_MEANINGS[o]), None) for o in ("date_order", "decimal")}
        encodings = {"encoding": (() if sheets else _ENCODINGS, None)}
        with st.container(horizontal=True, width=3 * _WIDTH + 40):
            for option, (choices, used) in {**offers, **spellings, **encodings}.items():
                if choices and option != asked:
                    known = used is not None and option not in self.answers
                    automatic = f"Automatic: {used}" if known else "Automatic"
                    self.select(option, (_AUTOMATIC, *choices), automatic=automatic)
            self._count("header_row", "Header row (0: none)", HEAD_ROWS)
            self._count("footer_rows", "Rows to leave off the end", None)
        if self.answers:
            label, key = "Back to automatic", f"automatic:{self.key}"
            st.button(label, key, on_click=self._forget, icon=":material/undo:")

    def _count(self, option: str, label: str, most: int | None) -> None:
        bound = self._bound(option, self.answers.get(option))
        st.number_input(label, 0, most, None, placeholder="Automatic", **bound)

    def _forget(self) -> None:
        self.answers.clear()

    def _bound(self, option: str, value: object) -> dict[str, Any]:
        # Only a box that starts empty can be emptied again, so its value goes through its key.
        key = f"{option}:{self.key}"
        st.session_state[key] = value

        def store() -> None:
            for outdated in (option, *_OUTDATES.get(option, ())):
                self.answers.pop(outdated, None)
            if st.session_state[key] not in (None, _AUTOMATIC):
                self.answers[option] = st.session_state[key]

        return {"key": key, "on_change": store, "width": _WIDTH}
