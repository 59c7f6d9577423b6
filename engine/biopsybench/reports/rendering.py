"""A report as files: one HTML page that needs nothing else, and its figures."""

import io
import zipfile

from jinja2 import Environment, PackageLoader, StrictUndefined

from biopsybench.figures.printing import KINDS
from biopsybench.reports.document import Report
from biopsybench.tables.table import OnProgress, ignore_progress

_TEMPLATES = Environment(loader=PackageLoader("biopsybench.reports"), autoescape=True, undefined=StrictUndefined)


def report_html(report: Report) -> bytes:
    template = _TEMPLATES.get_template("study.html.jinja")
    return template.render(report=report, kind=lambda block: type(block).__name__).encode()


def figure_files(report: Report, on_progress: OnProgress = ignore_progress) -> dict[str, bytes]:
    """Return each figure as SVG and PNG, and their captions, by file name."""
    files = {"captions.txt": "".join(f"{each.name}: {each.caption}\n" for each in report.figures).encode()}
    for done, figure in enumerate(report.figures, 1):
        files |= {f"{figure.name}.{kind}": figure.picture.file(kind) for kind in KINDS}
        on_progress(done / len(report.figures))
    return files


def figures_zip(report: Report) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in figure_files(report).items():
            archive.writestr(name, content)
    return file.getvalue()
