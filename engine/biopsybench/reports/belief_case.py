"""One cytology case as a page to print. It has no scripts and needs no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from biopsybench.belief import wording
from biopsybench.figures.belief_curve import curve_svg
from biopsybench.figures.belief_schematics import data_uri
from biopsybench.store.casebook import SavedCase


def case_html(saved: SavedCase) -> bytes:
    templates = Environment(loader=PackageLoader("biopsybench.reports"), autoescape=True, undefined=StrictUndefined)
    reading = saved.case.reading()
    curve = data_uri(curve_svg({"": reading}, width=620, height=290)) if reading else None
    template = templates.get_template("belief_case.html.jinja")
    return template.render(case=saved.case, record=saved.record, reading=reading, curve=curve, wording=wording).encode()
