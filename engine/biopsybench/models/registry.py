"""Every model, by the kind of outcome that it predicts. A module is imported only when its model is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.fitting.entry import ModelEntry
    from biopsybench.tables.schema import OutcomeKind

_ENTRIES = {
    "binary": {
        "gp": "models.gp:GP",
        "dgp": "models.gp:DGP",
        "logistic": "models.logistic:ENTRY",
        "forest": "models.forest:ENTRY",
        "boosting": "models.boosting:ENTRY",
        "svm": "models.svm:ENTRY",
        "c45": "models.c45:ENTRY",
        "ann": "models.ann:ENTRY",
        "cbr": "models.cbr:ENTRY",
        "msmt": "models.msmt:ENTRY",
        "belief_network": "models.belief_network:ENTRY",
        "entropy_network": "models.entropy_network:ENTRY",
        "single_stage": "models.single_stage:ENTRY",
        "two_stage": "models.two_stage:ENTRY",
    },
    "censored": {
        "cox": "prognosis.cox:ENTRY",
        "survival_network": "prognosis.survival_network:ENTRY",
        "recurrence_surface": "prognosis.recurrence_surface:ENTRY",
        "gp": "prognosis.gp:ENTRY",
        "kaplan_meier": "prognosis.kaplan_meier:ENTRY",
    },
}


def model_names(outcome: "OutcomeKind" = "binary") -> list[str]:
    return list(_ENTRIES[outcome])


def model_entry(name: str, outcome: "OutcomeKind" = "binary") -> "ModelEntry":
    if name not in _ENTRIES[outcome]:
        purpose = "prognosis" if outcome == "censored" else "diagnosis"
        raise InputError(f"There is no {purpose} model '{name}'. Choose from {', '.join(_ENTRIES[outcome])}.")
    return resolve_name(f"biopsybench.{_ENTRIES[outcome][name]}")
