"""An outcome's values as plain words, by whatever the file itself says of them."""

import re

import pandas as pd

from biopsybench.tables.scanning import Scan
from biopsybench.tables.vocabulary import VALUES, value_key

_CODE = r"(?<![\d/])-?\d(?![\d]|/\d)"
_WORD = r"[^\W\d]{2,}(?:[ -][^\W\d]{2,})*"
_LINK = r" ?(?:[-=:]|for |is |means )? ?"


def legend(name: str) -> dict[str, str]:
    """Return the word for each code in a name such as "Diagnosis (0=malignant, 1=benign)"."""
    text = name.replace("_", " ")
    if re.search(r"\d\W*$", text):
        pairs = [(code, word) for word, code in re.findall(f"({_WORD}){_LINK}({_CODE})", text)]
    else:
        pairs = re.findall(f"({_CODE}){_LINK}({_WORD})", text)
    # "Diagnosis 1" explains nothing.
    return {code: value_key(word) for code, word in pairs} if "=" in name or len(pairs) > 1 else {}


def outcome_words(scan: Scan) -> pd.Series:
    """Return a word for each of the scan's values."""
    explained = legend(scan.name)
    return scan.keys.map(lambda key: explained.get(key) or re.sub(VALUES.dressing, "", key))
