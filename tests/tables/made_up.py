"""Small tables for the tests, and ways to save them."""

import csv
import io
import zipfile
from itertools import cycle, islice
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import xlwt

from biopsybench.tables.choices import Choices
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_workbook(sheets, merge=None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
        if merge:
            sheet.merge_cells(merge)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def as_old_workbook(rows):
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Cases")
    for place, cell in np.ndenumerate(np.array(rows, object)):
        sheet.write(*place, cell)
    workbook.save(file)
    return file.getvalue()


def as_opendocument(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(cell.format(escape(str(each))) for each in row)}</table:table-row>" for row in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Cases">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def rows_with(columns, count=40):
    """Return rows of an age, an outcome that alternates from benign, and the given columns, repeated to length."""
    ages = np.random.default_rng(0).integers(30, 80, count).tolist()
    columns = {"age": ages, "diagnosis": ["benign", "malignant"]} | columns
    columns = {name: islice(cycle(cells), count) for name, cells in columns.items() if cells is not None}
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def table_with(columns, count=40):
    return read_table(as_csv(rows_with(columns, count)).encode())


def dataset_with(columns, count=40, **choices):
    return build_dataset(table_with(columns, count), Choices(**choices))


def dataset_of(content, **choices):
    return build_dataset(read_table(content.encode() if isinstance(content, str) else content), Choices(**choices))


def column(dataset, name):
    return next(each for each in dataset.schema.columns if each.name == name)


def finding(found, words):
    """Return the one finding that has the words, from a dataset or a list."""
    findings = found if isinstance(found, list) else found.schema.findings
    (match,) = [each for each in findings if words in each.message]
    return match
