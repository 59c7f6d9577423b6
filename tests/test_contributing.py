"""The examples on the contributors' page work as written."""

import re
import sys
import types

import numpy as np
import pytest

from biopsybench.evaluation import registry as metrics
from biopsybench.evaluation.labels import metric_label
from biopsybench.figures import registry as figures
from biopsybench.jobs.run import run_study
from biopsybench.models import registry as models
from biopsybench.reports.rendering import report_html
from biopsybench.reports.study import study_report
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from tests.conftest import ROOT
from tests.models import test_every_model as shared_checks


def test_one_file_and_one_line_add_a_model_a_metric_and_a_figure(monkeypatch, mammographic):
    lines = {}
    for source in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "contributing.md").read_text(), re.DOTALL):
        entry = re.search(r'"([\w.]+:\w+)",$', source.splitlines()[0])[1]
        module = types.ModuleType(f"biopsybench.{entry.partition(':')[0]}")
        exec(source, vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        lines[entry.partition(".")[0]] = entry
    monkeypatch.setitem(models._ENTRIES["binary"], "centroids", lines["models"])
    monkeypatch.setattr(metrics, "_ENTRIES", [*metrics._ENTRIES, lines["evaluation"]])
    monkeypatch.setattr(figures, "_ENTRIES", [*figures._ENTRIES, lines["figures"]])

    shared_checks.test_the_entry_explains_itself_and_its_settings("centroids", "binary")
    study = Study(models=choose_models(["centroids"], ["centroids.sharpness=2"]), split=SplitPlan(folds=3))
    result = run_study(mammographic, study, workers=1)
    found = result.comparison().metrics().query("model == 'centroids'").set_index("metric")
    assert found.loc["auc", "value"] > 0.8
    lower, value, upper = found.loc["mean_risk", ["lower", "value", "upper"]]
    assert lower < value == pytest.approx(result.predictions["score"].mean()) and value < upper
    assert np.isnan(result.comparison().metrics(intervals=False).query("metric == 'mean_risk'")["lower"]).all()
    assert metric_label("mean_risk") == "Mean risk"
    assert b"How fast centroids starts to miss cases" in report_html(study_report(result, "Example"))
