"""Controls whose value lives in the URL, under their key. A value that they cannot hold is ignored.

Further keywords go to the Streamlit widget.
"""

import datetime as dt
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from regimes.ui import address

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)
_DATE_LIMITS = dt.date(1800, 1, 1), dt.date(2100, 1, 1)


def select(label: str, key: str, options: Collection[Value], **more: Any) -> Value:
    """The first option is the default."""
    widget = partial(st.selectbox, label, list(options), **more)
    return _draw(widget, key, next(iter(options)), _one_of(options))


def segments(
    label: str, key: str, options: Collection[Value], default: Value, **more: Any
) -> Value:
    widget = partial(st.segmented_control, label, list(options), required=True, **more)
    return _draw(widget, key, default, _one_of(options))


def number(
    label: str, key: str, default: Number, limits: tuple[Number, Number], **more: Any
) -> Number:
    kind = type(default)
    widget = partial(st.number_input, label, *limits, format="%d" if kind is int else "%g", **more)
    return _draw(widget, key, default, _within(kind, *limits))


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    return _draw(partial(st.toggle, label, **more), key, default, _one_of((False, True)))


def optional_date(label: str, key: str) -> dt.date | None:
    """Typed, since Streamlit's date field does not apply a date on Enter."""
    with st.container(gap="xxsmall"):
        written = text(label, key, placeholder="YYYY-MM-DD").strip()
        try:
            return _within(dt.date.fromisoformat, *_DATE_LIMITS)(written) if written else None
        except ValueError:
            st.caption(":red[Not used. Write it as YYYY-MM-DD.]")
            return None


def text(label: str, key: str, lines: bool = False, **more: Any) -> str:
    widget: Callable[..., object] = st.text_area if lines else st.text_input
    return _draw(partial(widget, label, **more), key, "", str)


def tabs(key: str, labels: Sequence[str]) -> Sequence[Any]:
    value = _read(key, labels[0], _one_of(labels))
    return st.tabs(labels, **address.bind(key, value, labels[0]))


def _draw(
    widget: Callable[..., object], key: str, default: Value, parse: Callable[[str], Value]
) -> Value:
    value = _read(key, default, parse)
    # Without `persist_state`, a control in a closed popover would open on its lowest value.
    widget(**address.bind(key, value, default), persist_state="session")
    return value


def _read(key: str, default: Value, parse: Callable[[str], Value]) -> Value:
    try:
        return parse(address.current()[key])
    except (KeyError, ValueError):
        return default


def _one_of(options: Collection[Value]) -> Callable[[str], Value]:
    by_text = {str(option).casefold(): option for option in options}
    return lambda written: by_text[written.casefold()]


def _within(convert: Callable[[str], Value], lowest: Any, highest: Any) -> Callable[[str], Value]:
    def parse(written: str) -> Value:
        if not lowest <= (value := convert(written)) <= highest:
            raise ValueError(written)
        return value

    return parse
