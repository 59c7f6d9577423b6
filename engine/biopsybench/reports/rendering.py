"""A report as files: one HTML page that needs nothing else, and its figures."""

import base64
import io
import zipfile

from jinja2 import Environment, PackageLoader, StrictUndefined

from biopsybench.figures.printing import picture
from biopsybench.reports.document import Figure, Report

_TEMPLATES = Environment(loader=PackageLoader("biopsybench.reports"), autoescape=True, undefined=StrictUndefined)


def svg_address(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture(figure.drawn, "svg")).decode()


def report_html(report: Report) -> bytes:
    template = _TEMPLATES.get_template("study.html.jinja")
    return template.render(report=report, svg_address=svg_address, kind=lambda block: type(block).__name__).encode()


def figure_files(report: Report) -> dict[str, bytes]:
    """Return each figure as SVG and PNG, and their captions, by file name."""
    files = {
        f"{figure.name}.{kind}": picture(figure.drawn, kind) for figure in report.figures for kind in ("svg", "png")
    }
    return files | {"captions.txt": "".join(f"{each.name}: {each.caption}\n" for each in report.figures).encode()}


def figures_zip(report: Report) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in figure_files(report).items():
            archive.writestr(name, content)
    return file.getvalue()
