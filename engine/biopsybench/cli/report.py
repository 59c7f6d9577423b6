"""What --report writes."""

from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.cli.options import say
from biopsybench.cli.output import write_files
from biopsybench.cli.terminal import progress_bar

if TYPE_CHECKING:
    from biopsybench.reports.reading import Reading
    from biopsybench.studies.results import StudyResult


def write_report(result: "StudyResult", out: Path, reading: "Reading", name: str = "") -> None:
    name = name or result.dataset.schema.name
    with progress_bar("Working out the report") as advance:
        from biopsybench.reports.bundle import Bundle
        from biopsybench.reports.rendering import figure_files, report_html
        from biopsybench.reports.study import study_report

        report = study_report(result, name, reading, on_progress=advance)
    with progress_bar("Drawing the figures") as advance:
        figures = figure_files(report, advance)
        files = {"report.html": report_html(report), "study.json": Bundle.of(result, name, reading).to_bytes()}
    # Without an earlier report's bundle beside it, a list of captions is the user's own.
    earlier = _earlier_figures(out / "figures") if (out / "study.json").exists() else []
    write_files(figures, out / "figures")
    write_files(files, out)
    for file in earlier:
        if file.name not in figures:
            file.unlink()
    say(f"Wrote report.html, figures/ and the bundle study.json in {out}.")


def _earlier_figures(folder: Path) -> list[Path]:
    """Return those that an earlier report listed, and none of the user's own."""
    captions = folder / "captions.txt"
    lines = captions.read_text("utf-8", "replace").splitlines() if captions.is_file() else []
    names = {line.partition(":")[0] for line in lines}
    return [file for file in folder.glob("*") if file.stem in names and file.suffix in (".svg", ".png")]
