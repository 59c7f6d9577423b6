"""A lab server loads its libraries before it listens. One colleague's first click would otherwise stall the others."""

from importlib import import_module

_BEHIND_LATER_CLICKS = ("biopsybench.evolution.classifiers", "biopsybench.evolution.notation", "plotly.io.json")


def warm_up() -> None:
    from biopsybench.studies.outside_scores import scores_as_study
    from biopsybench.tables.examples import load_example

    result = scores_as_study(load_example("mammographic"), ["age"])
    result.comparison().headline(result.rule)
    for name in _BEHIND_LATER_CLICKS:
        import_module(name)
