"""Notices about the data, and the controls that answer or overrule them, date by date."""

import streamlit as st

from regimes.data.history.answers import ADJUST, ERROR, KEEP, Answer, Answers
from regimes.data.history.jumps import Jump, Verdict
from regimes.data.history.prices import Prices
from regimes.data.history.split_ratios import split_name
from regimes.errors import InputError
from regimes.market.fit.labelling import NOISE, Labelling
from regimes.ui.widgets import note

_MEANINGS = {ADJUST: "A split: adjust for it", KEEP: "A real move", ERROR: "An error: leave it out"}
_IN_VIEW, _MOST_CONTROLS = 3, 30
_WARNING = ":orange[:material/warning:]"


def jump_answers() -> dict[str, str]:
    """The `splits` option of every history that has one, by its digest."""
    by_digest = st.session_state.get("jumps", {})
    return {key: text for key, said in by_digest.items() if (text := Answers.parse(said).text)}


def show_notices(prices: Prices, digest: str) -> None:
    """Open jumps come first, each with its question."""
    notices = sorted(prices.notices, key=lambda notice: notice.kind != Verdict.OPEN)
    if not notices:
        return
    with st.container(gap="xsmall"):
        for notice in notices[:_IN_VIEW]:
            note(notice.message, _WARNING)
            if notice.kind == Verdict.OPEN:
                with st.container(horizontal=True):
                    for jump in prices.traded.moves.open_jumps[-_IN_VIEW:]:
                        _ask(prices, digest, jump, "open")
        if rest := notices[_IN_VIEW:]:
            with st.expander(f"{len(rest)} more about the data", type="compact"):
                for notice in rest:
                    note(notice.message, _WARNING)


def show_fit_notices(labelling: Labelling) -> None:
    """The notices that the fit adds to those about the data."""
    for notice in labelling.notices:
        if notice not in (NOISE, *labelling.study.prices.notices):  # the reading says that one
            note(notice.message, _WARNING)


def show_jump_controls(prices: Prices, digest: str) -> None:
    """Every jump that was not simply taken as real, and a way to name another."""
    with st.popover("Splits and errors", icon=":material/call_split:", size="small"):
        for jump in prices.traded.moves.jumps[-_MOST_CONTROLS:]:
            _ask(prices, digest, jump, "all")
        with st.form(f"name a jump:{digest}", border=False):
            st.caption("Name a split by the first date at its new price.")
            date = st.text_input("Date", placeholder="YYYY-MM-DD")
            ratio = st.text_input("New shares to old", placeholder="Such as 3:2 or 1:10")
            if st.form_submit_button("Adjust"):
                _name_split(prices, digest, date, ratio or ADJUST)


def _said(digest: str) -> dict[str, Answer]:
    said: dict[str, Answer] = st.session_state.setdefault("jumps", {}).setdefault(digest, {})
    return said


def _name_split(prices: Prices, digest: str, date: str, ratio: str) -> None:
    try:
        _said(digest).update(prices.answered({date: ratio}).answers.by_date)
    except InputError as error:
        note(str(error), _WARNING)
    else:
        st.rerun()


def _ask(prices: Prices, digest: str, jump: Jump, place: str) -> None:
    said, (date,) = _said(digest), prices.spacing.iso(prices.traded.dates[[jump.row]])
    # Among intraday bars, a named split may stand under its day alone.
    date = date[:10] if date[:10] in said else date
    answer = said.get(date)
    key = f"jump:{place}:{digest}:{date}:{answer}"

    def store() -> None:
        said.pop(date, None)
        if chosen := st.session_state[key]:
            said[date] = chosen

    meanings: dict[Answer | None, str] = {None: "Automatic"} if place == "all" else {}
    meanings.update(_MEANINGS.items())
    if isinstance(answer, float):
        meanings[answer] = f"A {split_name(answer)}"
    st.selectbox(
        f"{date} ({jump.summary})",
        meanings,
        list(meanings).index(answer) if answer in meanings else None,
        meanings.__getitem__,
        key,
        on_change=store,
        placeholder="Choose one" if jump.verdict is Verdict.OPEN else "Automatic",
        width=340,
    )
