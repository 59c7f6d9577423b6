"""The step in which a file's columns, levels and units are matched to a model's."""

import streamlit as st

from biopsybench.frozen.card import Card
from biopsybench.frozen.mapping import InputMap, NewCases, suggest_columns, suggest_factor, suggest_levels
from biopsybench.frozen.profile import Profile
from biopsybench.frozen.units import unit_of
from biopsybench.prose import counted, quoted
from pages.widgets.state import held
from pages.widgets.text import plain

MOST_VALUES = 30
MOST_LISTED = 40
_ABSENT, _MISSING = "(the file lacks it)", "(missing)"
_WIDTH = 220


def match_inputs(card: Card, cases: NewCases, key: str) -> InputMap | None:
    """Return None until every input has a column, or is said to be absent."""
    suggested = suggest_columns(card, cases.table.names)
    matches = held("levels", key, lambda: _suggest_levels(card, cases, suggested))
    doubtful = [
        each
        for each in card.profiles
        if each.name not in suggested or "" in matches.get((each.name, suggested[each.name]), {}).values()
    ]
    title = f"Match columns, levels and units: {len(suggested)} of {counted(len(card.profiles), 'input')} found"
    columns: dict[str, str | None] = dict(suggested)
    levels, factors, unsettled = {}, {}, []
    with st.expander(title, expanded=bool(doubtful)):
        shown = [*doubtful, *(each for each in card.profiles if each not in doubtful)]
        if len(shown) > MOST_LISTED:
            more = st.multiselect("Other inputs to change", list(suggested), key=f"{key} more")
            shown = [each for each in shown if each in doubtful or each.name in more]
        for profile in shown:
            name, options = profile.name, [*cases.table.names, _ABSENT]
            with st.container(horizontal=True, border=True, vertical_alignment="bottom"):
                source = st.selectbox(
                    f"Column for {plain(name)}",
                    options,
                    options.index(suggested[name]) if name in suggested else None,
                    placeholder="Choose",
                    key=f"{key} column {name}",
                    width=_WIDTH,
                )
                columns[name] = None if source == _ABSENT else source
                if source is None:
                    unsettled.append(name)
                elif source != _ABSENT and profile.is_number:
                    if (factor := _factor(profile, cases, source, key)) is None:
                        unsettled.append(name)
                    else:
                        factors[name] = factor
                elif source != _ABSENT:
                    matches |= {} if (name, source) in matches else _suggest_levels(card, cases, {name: source})
                    levels[name] = _levels(profile, matches[name, source], f"{key} level {name} {source}")
                    if (read_as := matches[name, source] | levels[name]) and not any(read_as.values()):
                        unsettled.append(name)
    if unsettled:
        st.info(plain(f"To go on, finish matching {quoted(unsettled)} above."))
        return None
    return InputMap(columns, levels, factors)


def _suggest_levels(card: Card, cases: NewCases, sources: dict[str, str]) -> dict[tuple[str, str], dict[str, str]]:
    matches = {}
    for column in card.columns:
        if column.kind != "number" and (source := sources.get(column.name)):
            scan = cases.table.scans(cases.choices.decimal)[source]
            values = scan.spread(scan.values).value_counts().index.drop("", errors="ignore")[:MOST_VALUES]
            matches[column.name, source] = suggest_levels(column, sorted(values))
    return matches


def _factor(profile: Profile, cases: NewCases, source: str, key: str) -> float | None:
    unit = unit_of(profile.name, profile.column.unit)
    return st.number_input(
        plain(f"Multiply by, to get {unit}" if unit else "Multiply by"),
        value=suggest_factor(profile.column, cases, source),
        step=1.0,
        format="%g",
        key=f"{key} factor {profile.name} {source}",
        width=_WIDTH,
    )


def _levels(profile: Profile, suggested: dict[str, str], key: str) -> dict[str, str]:
    """Ask about the values that the model does not know as they are written, and return those that she changes."""
    options, changed = [_MISSING, *profile.column.levels], {}
    for value, level in suggested.items():
        if value != level:
            start = options.index(level or _MISSING)
            chosen = st.selectbox(f"Read “{plain(value)}” as", options, start, key=f"{key} {value}", width=_WIDTH)
            if chosen != options[start]:
                changed[value] = "" if chosen == _MISSING else chosen
    return changed
