"""Each feature as a program calls it, on one core, once the libraries are imported."""

import pandas as pd

from biopsybench import GPClassifier, evaluate
from biopsybench.belief.files import shipped_network
from biopsybench.belief.spreadsheet import read_series
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.scoring import score_table
from biopsybench.frozen.validation import prepare, validate
from biopsybench.imaging.extraction import extract
from biopsybench.imaging.labels import Layout, label_choices, plan_extraction
from biopsybench.imaging.sources import open_source
from biopsybench.jobs.run import run_study
from biopsybench.prognosis.files import result_files
from biopsybench.reports.rendering import report_html
from biopsybench.reports.study import study_report
from biopsybench.studies.image_variants import suggested_study
from biopsybench.studies.plan import Study, choose_models
from biopsybench.tables.choices import Choices
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table


def python_steps(folder):
    kept = {}

    def trained(dataset, names):
        return run_study(dataset, Study(models=choose_models(names.split())), workers=1)

    def compare():
        kept["result"] = trained(kept["dataset"], "gp dgp logistic")
        kept["result"].comparison().files(kept["result"].rule)

    def score():
        table = pd.read_csv(folder / "scores.csv")
        scores = {name: table[name] for name in ("vendor a", "vendor b")}
        result = evaluate(table["pathology"] == "malignant", scores, patients=table["patient id"])
        return result.metrics, result.pairs

    def prognosis():
        choices = Choices(event="recurrence")
        result = trained(build_dataset(read_table(folder / "follow_up.csv"), choices), "cox survival_network gp")
        result_files(result.prognosis(), 5)

    def images():
        table, layout = read_table(folder / "labels.csv"), Layout(file="file")
        plan = plan_extraction(table.cells, build_dataset(table, label_choices(layout, Choices())), layout)
        with open_source(folder / "images") as source:
            dataset = extract(plan, source)
        run_study(dataset, suggested_study(dataset, variants=True, sweep=False), workers=1).comparison().metrics()

    def validation():
        cases = prepare(kept["model"].card, build_dataset(read_table(folder / "elsewhere.csv")))
        validate(kept["model"], cases).comparison().metrics()

    yield "Read a table", lambda: kept.update(dataset=build_dataset(read_table(folder / "lesions.csv")))
    yield "One GP fit", lambda: GPClassifier(random_state=0).fit(kept["dataset"].inputs, kept["dataset"].target)
    yield "Train and compare", compare
    yield "Scores from elsewhere", score
    yield "Report", lambda: report_html(study_report(kept["result"], "Timing"))
    yield "Freeze", lambda: kept.update(model=freeze(kept["result"], "gp"))
    yield "Validate", validation
    yield "Score a file", lambda: score_table(kept["model"], kept["dataset"].inputs)
    yield "Belief, a series", lambda: read_series(read_table(folder / "series.csv"), shipped_network())
    yield "Prognosis", prognosis
    yield "Images", images
