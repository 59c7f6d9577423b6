"""A fitted model's attributes as JSON values, and back. Nothing here can run code."""

import base64
import io
from typing import Any

import numpy as np

from biopsybench.fitting.encoding import Encoding


def to_plain(value: Any) -> Any:
    """Convert numbers, text, lists, dictionaries with text keys, arrays and encodings. Tuples come back as lists."""
    match value:
        case Encoding():
            return {"$encoding": value.model_dump(mode="json")}
        case np.ndarray() if value.dtype == object:
            return {"$objects": to_plain(value.tolist())}
        case np.ndarray():
            file = io.BytesIO()
            np.save(file, value, allow_pickle=False)
            return {"$array": base64.b64encode(file.getvalue()).decode()}
        case np.generic():
            return value.item()
        case dict() if all(isinstance(key, str) for key in value):
            # A column may be called "$array", and must not be taken for one.
            plain = {key: to_plain(each) for key, each in value.items()}
            return {"$items": list(map(list, plain.items()))} if any(key[:1] == "$" for key in plain) else plain
        case list() | tuple():
            return [to_plain(each) for each in value]
        case None | bool() | int() | float() | str():
            return value
    raise TypeError(f"A fitted model may hold only plain data and arrays, not {type(value).__name__}.")


def from_plain(value: Any) -> Any:
    match value:
        case {"$encoding": encoding}:
            return Encoding.model_validate(encoding)
        case {"$objects": objects}:
            return np.array(from_plain(objects), dtype=object)
        case {"$array": text}:
            # np.load would also open a zip archive, which can unpack to any size.
            return np.lib.format.read_array(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
        case {"$items": items}:
            return {key: from_plain(each) for key, each in items}
        case dict():
            return {key: from_plain(each) for key, each in value.items()}
        case list():
            return [from_plain(each) for each in value]
    return value
