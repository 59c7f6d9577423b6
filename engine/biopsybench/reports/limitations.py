"""What any study's results cannot show, given how it was run."""

from biopsybench.evaluation.sample_size import binary_sizes, cautious_r2, highest_r2
from biopsybench.reports.cases import lesion_outcomes
from biopsybench.studies.results import StudyResult

_BY_SPLIT = {
    "date": "The test cases are later ones from the same source. The results may not carry over to another clinic.",
    "site": "Each site was tested by models from the others. A site unlike all of these may do worse.",
    "outside": "The scores were made elsewhere. If their model ever saw these cases, the results flatter it.",
    "validation": "This is one validation, on one set of cases. Report any others of the same model beside it.",
}
_INTERNAL = "Training and test cases come from one source. The results may not carry over to another clinic or time."


def limitations(result: StudyResult) -> list[str]:
    dataset = result.dataset
    found = [
        _BY_SPLIT.get(result.study.split.kind, _INTERNAL),
        "These are past cases. Nothing here shows what would happen to women whose care followed a model.",
    ]
    if result.study.split.trains:
        if not dataset.with_role("patient"):
            found.append(
                "No column identified patients. If a woman has several rows, she may be on both sides of a split, "
                "which flatters the models."
            )
        found.append(sample_size(result))
        found.append(
            "If other models or settings than those named here were tried on the same cases first, "
            "the results are optimistic."
        )
    if dataset.with_role("assessment") and result.study.split.trains and dataset.schema.scale == "birads":
        found.append(
            "Where inputs are the radiologist's own readings, such as shape and margin, a model is an aid "
            "to her, and not a second reader."
        )
    return list(filter(None, found))


def sample_size(result: StudyResult) -> str:
    dataset = result.dataset
    positive = lesion_outcomes(dataset)
    if dataset.outcome_kind != "binary" or not dataset.parameters or positive.all():
        return ""
    share = float(positive.mean())
    needed = max(binary_sizes(cautious_r2(highest_r2(share)), dataset.parameters, share))
    return (
        f"For a regression with {dataset.parameters:,} parameters and this share of outcomes, Riley's criteria ask "
        f"for {needed:,} cases, if it explains a cautious 15% of the variation. This study has {len(positive):,}. "
        "More flexible models need more."
    )
