"""The tables that other series bring: by another market's call, and of outside series."""

import pandas as pd
import streamlit as st

from regimes.market.fit.borrowing import Borrowed
from regimes.market.fit.labelling import Labelling
from regimes.market.validation.by_call import by_call
from regimes.market.validation.outside_record import help_of
from regimes.ui.market.source import Market
from regimes.ui.widgets import show_table
from regimes.words import borrowed as words
from regimes.words import outside


def after_each_call(market: Market, borrowed: Borrowed) -> pd.DataFrame:
    """The result of `by_call`, computed once."""
    return market.cached("by call", lambda: by_call(borrowed), borrowed.schedule)


def show_by_call(market: Market, borrowed: Borrowed) -> None:
    """How the series did after each call."""
    show_table(words.by_call_rows(borrowed, after_each_call(market, borrowed)))
    st.caption(words.by_call_caption(borrowed))


def show_outside(market: Market, labelling: Labelling) -> None:
    """Nothing, unless there are outside series."""
    market, labelling = market.modelled, labelling.source
    if market.prices.extras:
        study, schedule = labelling.study, getattr(labelling, "schedule", None)
        helped = market.cached("helped", lambda: help_of(study), schedule)
        show_table(outside.outside_rows(labelling, helped))
        st.caption(" ".join([outside.TYPICAL, *outside.help_sentences(labelling, helped)]))
