"""What was read from the prices' source, and the controls that change or settle it."""

import streamlit as st

from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_prices
from regimes.data.samples import SAMPLES
from regimes.errors import ChoiceNeeded, InputError
from regimes.ui.market.notices import show_jump_controls
from regimes.ui.reading import FileReading
from regimes.ui.uploads import KeptFile
from regimes.ui.widgets import heading, note, problem
from regimes.words.data import RETURN_UNITS, what_was_read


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
        reading.ask(error, {"returns": (tuple(RETURN_UNITS), None)})
    return st.stop()


def show_what_was_read(prices: Prices, digest: str, file: KeptFile | None) -> None:
    """One line, with controls for all but a sample. `digest` is that of the uncut history."""
    origin = prices.origin
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="what_was_read"
    ):
        st.text(what_was_read(prices))
        if prices.origin.name not in SAMPLES.values():
            show_jump_controls(prices, digest)
        if not file:
            return
        reading = _reading(file)
        if origin.symbols:
            reading.select("symbol", origin.symbols, label_visibility="collapsed")
        offers = {
            "sheet": (origin.sheets, origin.sheet),
            "date_column": (origin.date_columns, origin.date_column),
            "price_column": (origin.number_columns, origin.price_column),
            "returns": (tuple(RETURN_UNITS), origin.returns or "prices"),
            "volume_column": ((*origin.number_columns, "none"), origin.volume_column),
        }
        reading.show(prices.frame.reset_index(), offers)


def _reading(file: KeptFile) -> FileReading:
    return FileReading(file, file.digest, "upload")
