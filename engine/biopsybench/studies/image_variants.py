"""The studies that images start with, and the variants that the two papers set beside their networks."""

from biopsybench.imaging.cells import REGIONS_ORIGIN
from biopsybench.models.single_stage import SWEEP
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.tables.dataset import Dataset

_VARIANTS: dict[str, tuple[str, dict[str, int]]] = {
    "single_stage": ("single_stage_pixels", {"raw_pixels": True}),
    "two_stage": ("first_stage_alone", {"first_stage_only": True}),
}


def suggested_study(dataset: Dataset, variants: bool, sweep: bool) -> Study:
    """The papers' models beside logistic regression on every measurement, in ten folds where the cases allow."""
    papers = ["single_stage", "two_stage"] if dataset.schema.origin == REGIONS_ORIGIN else ["msmt"]
    fewest = dataset.cases.groupby("truth")["patient"].nunique().min()
    split = SplitPlan(folds=min(max(fewest, 2), 10))
    return with_variants(Study(models=choose_models([*papers, "logistic"]), split=split), variants, sweep)


def with_variants(study: Study, variants: bool, sweep: bool) -> Study:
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
