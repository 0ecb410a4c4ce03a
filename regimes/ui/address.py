"""The settings in the page's URL: a bookmark restores them, and Back undoes the last change.

Streamlit's own `bind="query-params"` is not used. On a change of page it adds a history entry
without the settings and then one for each of them, so Back loses settings and stays on the page.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st


@dataclass
class _Control:
    widget_key: str
    page: str | None
    value: object
    default: object
    last_run: int = -1


@dataclass
class _Address:
    page: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    controls: dict[str, _Control] = field(default_factory=dict)
    edited: dict[str, _Control] = field(default_factory=dict)
    widgets_replaced: int = 0
    runs: int = 0

    def update(self, changes: Mapping[str, object]) -> None:
        merged = {**self.settings, **changes}
        self.settings = {key: str(value) for key, value in merged.items() if value is not None}


def arrive(page: str) -> None:
    """Call first on each run. The user's edits go to the URL. Without any, the URL decides."""
    address, in_browser = _address(), st.query_params.to_dict()
    edits = [
        (key, control, value)
        for key, control in address.edited.copy().items()
        if (value := st.session_state.get(control.widget_key, control.value)) != control.value
    ]
    # A menu link may predate an edit, as when the click on it also commits a typed value.
    if not edits and address.page in (None, page):
        address.settings = in_browser
    address.update({key: None if new == control.default else new for key, control, new in edits})
    if address.settings != in_browser:
        st.query_params.from_dict(address.settings)
    for _, control, value in edits:  # only now, since any call above may end this run
        control.value = value
    address.edited.clear()
    address.page = page
    address.runs += 1


def current() -> dict[str, str]:
    """The settings of every page, as the URL spells them."""
    return dict(_address().settings)


def bind(key: str, value: object, default: object) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and whose edits are the setting `key`."""
    address = _address()
    control = address.controls.get(key) or _Control(key, address.page, value, default)
    if (control.page, control.value) != (address.page, value):
        # A new widget, since the old one can send its value again from a closed popover.
        address.widgets_replaced += 1
        control = _Control(f"{key}~{address.widgets_replaced}", address.page, value, default)
    address.controls[key] = control
    # The browser forgets a widget that a run left out, and would report its blank state as an edit.
    forgotten = control.last_run < address.runs - 1
    if forgotten or st.session_state.get(control.widget_key, ...) != value:
        st.session_state[control.widget_key] = value
    control.last_run = address.runs
    # The callback calls nothing of Streamlit's, so a quick second click cannot cut it short.
    return {"key": control.widget_key, "on_change": partial(address.edited.update, {key: control})}


def change(settings: Mapping[str, object]) -> None:
    """For a button's `on_click`. It makes one history entry."""
    _address().update(settings)
    st.query_params.from_dict(current())


def go(script: str, settings: Mapping[str, object]) -> None:
    """Open another page with some settings changed."""
    _address().update(settings)
    st.switch_page(script, query_params=current())


def _address() -> _Address:
    address: _Address = st.session_state.setdefault("address", _Address())
    return address
