"""What was noticed in a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets.text import plain

if TYPE_CHECKING:
    from biopsybench.tables.schema import Finding

_MOST_SHOWN = 12


def show_findings(findings: Sequence["Finding"]) -> None:
    """Show privacy findings and warnings openly, and fold the notes away."""
    lines = {
        level: [f"- {plain(finding.message)}" for finding in findings if finding.level == level]
        for level in ("privacy", "warning", "note")
    }
    if lines["privacy"]:
        st.info("\n".join(["**Privacy**", *lines["privacy"]]), icon=":material/shield_person:")
    if lines["warning"]:
        st.warning("\n".join(["**Worth checking**", *lines["warning"][:_MOST_SHOWN]]), icon=":material/warning:")
    folded = {"More to check": lines["warning"][_MOST_SHOWN:], "How the file was read": lines["note"]}
    for title, more in folded.items():
        if more:
            st.expander(f"{title} ({len(more):,})").markdown("\n".join(more))
