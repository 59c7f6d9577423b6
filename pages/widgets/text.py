"""Users' text on a page."""

import re


def plain(text: object) -> str:
    """Escape text for anything that renders Markdown, where an image or a link would otherwise come alive."""
    # A word joiner stops Streamlit's own passes, which run after the escapes are read: links, emoji and icons.
    inert = re.sub(r"(:(?=\S)|@|(?<=www)\.)", "\\1\u2060", str(text), flags=re.IGNORECASE)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(inert.split()))
