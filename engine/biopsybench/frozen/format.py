"""A model as bytes: JSON that names a registered model and holds its numbers. Reading one runs none of its content."""

import json
from typing import Any

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.frozen.card import Card
from biopsybench.frozen.model import FrozenModel, checksum
from biopsybench.frozen.profile import made_up_cases
from biopsybench.models.registry import model_entry

FORMAT = "biopsybench model"
VERSION = 1
PROBES = 24
# Wide enough for another processor's rounding, and far narrower than any change that matters.
TOLERANCE = 1e-6
_AGAIN = "Get a fresh copy, or freeze the model again."


def to_bytes(model: FrozenModel) -> bytes:
    """The same model always gives the same bytes."""
    cases = made_up_cases(model.card.profiles, PROBES)
    # Gaps in the last third test what stands in for a missing value.
    gaps = np.add.outer(np.arange(PROBES), np.arange(cases.shape[1])) % 3 == 0
    cases = cases.mask(gaps & (np.arange(PROBES) >= 2 * PROBES // 3)[:, None])
    probes = {
        "cases": cases.astype(object).where(cases.notna(), None).to_dict("list"),
        "answers": {name: np.asarray(each, float).tolist() for name, each in model.score_columns(cases).items()},
    }
    body = model.content | {"probes": probes}
    head = {"format": FORMAT, "version": VERSION, "holds_training_cases": model.holds_cases}
    return json.dumps(head | {"checksum": checksum(body)} | body, separators=(",", ":")).encode()


def from_bytes(content: bytes) -> FrozenModel:
    """Return the model, once it has given its probe cases the scores that it gave them when it was frozen.

    Nothing here limits time or memory. What this installation did not write goes through `files.read_model`.
    """
    parsed = _parse(content)
    body = {part: parsed.get(part) for part in ("card", "fit", "probes")}
    try:
        if intact := checksum(body) == parsed.get("checksum"):
            model = _restored(parsed)
            agrees = _answers_as_before(model, **parsed["probes"])
    except Exception:
        # The file may hold anything, and the error's own text could quote the cases in it.
        raise InputError(f"This model file is damaged, or holds a model that this version lacks. {_AGAIN}") from None
    if not intact:
        raise InputError(f"This model file was changed after it was written. {_AGAIN}")
    if not agrees:
        made_by = model.card.software.get("biopsybench", "another version")
        raise InputError(
            "This model failed its own check: it no longer gives its probe cases the scores that it gave when frozen. "
            f"Use it with biopsybench {made_by}, or freeze it again."
        )
    return model


def _parse(content: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict) or parsed.get("format") != FORMAT:
        raise InputError(
            "This is not a biopsybench model file, or it is cut short. "
            "Give a file from `biopsybench freeze` or from the Freeze and validate page."
        )
    if parsed.get("version") != VERSION:
        raise InputError("This model file is in a later format than this version reads. Upgrade biopsybench.")
    return parsed


def _restored(parsed: dict[str, Any]) -> FrozenModel:
    """Refuse now what would otherwise break a page once the model is kept."""
    card = Card.model_validate(parsed["card"])
    entry = model_entry(card.name, card.outcome_kind)
    entry.resolve(card.settings)
    model = FrozenModel(card, entry.estimator.from_state(parsed["fit"]))
    cases = made_up_cases(card.profiles, PROBES)
    if card.spread:
        card.spread.is_unusual(model.estimator.encoding_, cases[:1])
    scores = model.scores(cases)
    if scores.shape != (PROBES,) or (card.outcome_kind == "binary" and not ((scores >= 0) & (scores <= 1)).all()):
        raise ValueError("its scores are not one risk for each case")
    return model


def _answers_as_before(model: FrozenModel, cases: dict[str, list[Any]], answers: dict[str, list[float]]) -> bool:
    now = model.score_columns(pd.DataFrame({each.name: each.values(cases[each.name]) for each in model.card.profiles}))
    return len(answers["score"]) == PROBES and all(
        np.allclose(now[name], before, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=name != "score")
        for name, before in answers.items()
    )
