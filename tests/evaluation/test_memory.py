import gc
import weakref

from biopsybench.evaluation.operating import decide
from biopsybench.evaluation.rule import Rule
from biopsybench.studies.outside_scores import scores_as_study


def test_moving_the_target_frees_earlier_draws_without_a_collection(mammographic):
    comparison, earlier = scores_as_study(mammographic, ["age"]).comparison(), []
    gc.disable()
    try:
        for percent in range(80, 90):
            rule = Rule(sensitivity=percent / 100)
            comparison.decisions(rule)
            earlier.append(weakref.ref(decide(comparison, "age", rule)))
        assert [each() is not None for each in earlier] == [False] * 7 + [True] * 3
    finally:
        gc.enable()
