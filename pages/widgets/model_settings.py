"""A model's settings as a form, derived from its registry entry."""

from typing import TYPE_CHECKING, Any

import streamlit as st

if TYPE_CHECKING:
    from biopsybench.fitting.entry import ModelEntry

ACROSS = 3


def settings_form(entry: "ModelEntry", preset: str, key: str) -> dict[str, Any]:
    """Return the preset and whatever she changed from it."""
    chosen: dict[str, Any] = {} if preset == "default" else {"preset": preset}
    defaults = entry.resolve(chosen)
    fields = list(entry.settings.model_json_schema().get("properties", {}).items())
    for start in range(0, len(fields), ACROSS):
        for column, (name, field) in zip(st.columns(ACROSS), fields[start : start + ACROSS], strict=False):
            with column:
                value = _control(field, defaults[name], f"{key} {preset} {name}")
            if value != defaults[name]:
                chosen[name] = value
    return chosen


def _control(field: dict[str, Any], default: Any, key: str) -> Any:
    forms = field.get("anyOf", [field])
    optional, form = {"type": "null"} in forms, forms[0]
    label = field["title"]
    common: dict[str, Any] = {"help": field.get("description"), "key": key, "persist_state": "session"}
    if "enum" in form:
        options = [*form["enum"], *[None] * optional]
        words = {option: str(option).replace("_", " ") for option in options}
        return st.selectbox(label, options, options.index(default), format_func=words.__getitem__, **common)
    if form.get("type") == "boolean":
        return st.toggle(label, default, **common)
    if form.get("type") in ("integer", "number"):
        number = int if form["type"] == "integer" else float
        lowest, highest = (None if form.get(end) is None else number(form[end]) for end in ("minimum", "maximum"))
        common["format"] = "%g" if number is float else None
        start = None if default is None else number(default)
        if optional:
            # Only a box that starts empty can be cleared.
            st.session_state.setdefault(key, start)
            start = None
        return st.number_input(label, lowest, highest, start, placeholder="Not set", **common)
    typed = st.text_input(label, "" if default is None else str(default), **common)
    return default if typed == str(default) else typed or (None if optional else "")
