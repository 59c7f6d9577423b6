"""The variants that the two image papers set beside their networks."""

from biopsybench.models.single_stage import SWEEP
from biopsybench.studies.plan import Study

_VARIANTS: dict[str, tuple[str, dict[str, int]]] = {
    "single_stage": ("single_stage_pixels", {"raw_pixels": True}),
    "two_stage": ("first_stage_alone", {"first_stage_only": True}),
}


def with_variants(study: Study, variants: bool = True, sweep: bool = True) -> Study:
    """Add the raw-pixel network and the first stage alone, and a single-stage network of each of Tsai's sizes."""
    plain = [choice for choice in study.models if choice.label in _VARIANTS]
    added = [(choice, *_VARIANTS[choice.label]) for choice in plain if variants]
    for choice in plain:
        if sweep and choice.label == "single_stage":
            added += [(choice, f"single_stage_{hidden}", {"hidden": hidden}) for hidden in SWEEP]
    more = [
        choice.model_copy(update={"label": label, "settings": choice.settings | settings})
        for choice, label, settings in added
    ]
    return study.model_copy(update={"models": (*study.models, *more)})
