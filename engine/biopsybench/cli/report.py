"""What --report writes."""

from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.cli.options import say
from biopsybench.cli.results import Judging

if TYPE_CHECKING:
    from biopsybench.reports.document import Reading
    from biopsybench.studies.results import StudyResult


def reading_of(result: "StudyResult", judging: Judging, horizon: float | None = None) -> "Reading":
    from biopsybench.reports.document import Reading

    return Reading(judging.rule(result.rule.threshold), judging.zero_positive, *judging.metrics(), horizon)


def write_report(result: "StudyResult", out: Path, reading: "Reading", name: str = "") -> None:
    from biopsybench.reports.bundle import Bundle
    from biopsybench.reports.rendering import figure_files, report_html
    from biopsybench.reports.study import study_report

    say("Drawing the report.")
    name = name or result.dataset.schema.name
    report = study_report(result, name, reading)
    files = {f"figures/{file}": content for file, content in figure_files(report).items()}
    files |= {"report.html": report_html(report), "study.json": Bundle.of(result, name, reading).to_bytes()}
    (out / "figures").mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        (out / file).write_bytes(content)
    say(f"Wrote report.html, figures/ and the bundle study.json in {out}.")
