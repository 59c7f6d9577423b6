"""Each export, read by something that knows nothing of the model, gives the model's own scores."""

import io
import math
import re

import formulas
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biopsybench import GPClassifier
from biopsybench.evolution import trees
from biopsybench.evolution.exports import as_latex, as_python
from biopsybench.evolution.formula import Formula
from biopsybench.evolution.notation import as_text
from biopsybench.evolution.primitives import FUNCTIONS, PRIMITIVES
from biopsybench.evolution.simplify import simplify
from biopsybench.evolution.spreadsheet import as_spreadsheet, as_workbook

GRADES = pd.CategoricalDtype(["low", "middling", "high"], ordered=True)
QUOTED = 'ill "defined"'
CASES = pd.DataFrame(
    {
        "size": [0, 12.5, np.nan, -3, 1e-7, 40, 0, 2e5],
        "age_1": [0, 0, 61, np.nan, 45, 70, 52, 1],
        "shape": ["round", QUOTED, None, "unheard of", "Round", "oval", "round", QUOTED],
        "grade": pd.Series(["low", None, "high", "middling", "low", "high", None, "low"], dtype=GRADES),
    }
)
# ARG0 is size, ARG1 age, ARG2 to ARG5 the shapes, and ARG6 the grade.
TRAINING = pd.concat([CASES.drop(index=3)] * 6, ignore_index=True)
EVERY_FUNCTION = [
    *["add", "sub", "div", "ARG1", "ARG0", "mul", -0.25, "log", "ARG0"],
    *["choose", "less", "ARG6", 2.5, "mul", "ARG3", "exp", "sub", "ARG1", "add", 50.0, "ARG0"],
    *["div", "greater", "ARG0", 1.5e-8, "sub", "ARG5", 1.0],
]


def with_formula(tokens):
    model = GPClassifier(generations=1, population_size=4).fit(TRAINING, np.arange(len(TRAINING)) % 2)
    model._adopt([Formula(trees.from_tokens(tokens), 0.3, -0.04, 0.0, 0.0)])
    return model


def evolved(make, **settings):
    outcome = np.random.default_rng(0).random(len(TRAINING)) < np.resize([0.1, 0.9, 0.4, 0.9, 0.1, 0.6, 0], 42)
    return make(generations=20, population_size=100, parsimony=0, random_state=0, **settings).fit(TRAINING, outcome)


MODELS = {
    "every function": lambda: with_formula(EVERY_FUNCTION),
    "nested protection": lambda: with_formula(["log"] * 7 + ["div", "ARG0", "ARG1"]),
    "no input": lambda: with_formula([0.0]),
    "default": lambda: evolved(GPClassifier),
    "bag": lambda: evolved(GPClassifier, bag=2, max_length=11),
    "paper": lambda: evolved(GPClassifier.paper, max_length=30),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]()


def assert_own_scores(model, scores):
    np.testing.assert_allclose(scores, model.predict_proba(CASES)[:, 1], rtol=0, atol=1e-9)


def records():
    return CASES.astype(object).where(CASES.notna(), None).to_dict("records")


def python_risk(model):
    module = {}
    exec(as_python(model), module)
    return module["risk"]


def test_python(model):
    assert_own_scores(model, [python_risk(model)(case) for case in records()])
    assert_own_scores(model, [python_risk(model)(case) for case in CASES.to_dict("records")])
    assert_own_scores(model, [python_risk(model)(case) for _, case in CASES.convert_dtypes().iterrows()])


def test_python_on_overflow():
    model = with_formula(["sub", "mul", "ARG0", "ARG0", "mul", "ARG1", "ARG0"])
    huge = CASES[:1].assign(size=1e200, age_1=1e200)
    assert python_risk(model)(huge.iloc[0]) == model.predict_proba(huge)[0, 1] == 0.5


def calculated(model, cases, folder):
    """Return the workbook's last cell for each case."""
    (folder / "b.xlsx").write_bytes(as_workbook(model))
    sheet, calculator = as_spreadsheet(model), formulas.ExcelModel().loads(str(folder / "b.xlsx")).finish()
    for case in cases:
        cells = {
            f"'[b.xlsx]CASES'!{cell}": "" if case[name] is None else case[name] for cell, name in sheet.inputs.items()
        }
        yield calculator.calculate(inputs=cells)[f"'[b.xlsx]CASES'!{list(sheet.formulas)[-1]}"].value[0, 0]


def test_spreadsheet(model, tmp_path):
    assert max(map(len, as_spreadsheet(model).formulas.values())) <= 8192
    known = [case | {"shape": None} if case["shape"] == "unheard of" else case for case in records()]
    assert_own_scores(model, list(map(float, calculated(model, known, tmp_path))))


def test_a_spreadsheet_forgives_capitals_and_spaces_but_no_other_slip(tmp_path):
    model, case = with_formula(["add", "ARG6", "ARG0"]), {"size": 3, "grade": "high"}
    slips = [{}, {"grade": " High "}, {"grade": "hihg"}, {"grade": 3}, {"size": "three"}]
    right, untidy, *wrong = calculated(model, [case | slip for slip in slips], tmp_path)
    assert right == untidy == pytest.approx(1 / (1 + math.exp(0.04 * 6 - 0.3)))
    assert list(map(str, wrong)) == ["#N/A", "#N/A", "#VALUE!"]


def read_latex(document, case):
    """Work the typeset equations through as a reader would, taking every number from the document itself."""
    document = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", document).replace(r"\_", "_")
    near_zero = float(re.search(r"nearer to zero than \$(.+?)\$", document)[1])
    limit = float(re.search(r"and \$(\d+)\$\.", document)[1])
    equations = re.search(r"\\begin\{align\*\}\n(.*)\n\\end\{align\*\}", document, re.DOTALL)[1]
    for symbol, name, missing, counts in re.findall(
        r"missing, \$((?:\\left\[)?\\text\{(.+?)\}.*?) = (\S+)\$\.(.*)", document
    ):
        name, _, level = name.partition(" is ")
        value = case[name]
        if level:
            value = float(value == level) if value in set(TRAINING[name].dropna()) else None
        elif counts:
            value = dict(re.findall(r"\\text\{(.+?)\} = (\d+)", counts)).get(value)
        equations = equations.replace(symbol, f"({float(missing if value is None else value)!r})")
    for typeset, python in [
        (r"\text{log-odds}", "odds"),
        (r"\text{risk} = {} & \frac{1}{1 + e^{-odds}}", "risk = {} & 1 / (1 + math.exp(min(-odds, 700)))"),
        (r"\left\{\begin{array}{ll}", "choose("),
        (r" & \text{if } ", ", "),
        (r" & \text{otherwise}\end{array}\right\}", ")"),
        ("\\\\\n& ", ""),
        (r"\\ & ", ""),
        ("\\\\\n", "\n"),
        (r" \\ ", ", "),
        (" = {} & ", " = "),
        ("F_{", "F("),
        (r"\frac{", "div("),
        ("}{", ", "),
        ("}", ")"),
        (r"\ln\left|", "log("),
        (r"\right|", ")"),
        (r"\exp", "exp"),
        (r"\left[", "float("),
        (r"\right]", ")"),
        (r"\left", ""),
        (r"\right", ""),
        (r"\cdot", "*"),
    ]:
        equations = equations.replace(typeset, python)
    reader = {
        "math": math,
        "div": lambda a, b: 0 if abs(b) < near_zero else a / b,
        "log": lambda a: 0 if abs(a) < near_zero else math.log(abs(a)),
        "exp": lambda a: math.exp(min(max(a, -limit), limit)),
        "choose": lambda yes, test, no: yes if test else no,
    }
    exec(re.sub(r"F\((\d+)\)", r"F\1", equations), reader)
    return reader["risk"]


def test_latex(model):
    assert_own_scores(model, [read_latex(as_latex(model), case) for case in records()])


def test_names_stay_text():
    name, level = '=x"""\n}\\input{a}$%', '")&A1&("\t=1+1\n'
    table = pd.DataFrame({name: [level, "other"] * 20})
    model = GPClassifier(generations=2, random_state=0).fit(table, [1, 0] * 20)
    assert python_risk(model)({name: level}) == pytest.approx(model.predict_proba(table)[0, 1])
    assert r"\}\textbackslash{}input\{a\}\$\%" in as_latex(model)
    assert "\\input" not in as_latex(model)
    assert re.sub(r'"([^"\t\n]|"")*"', "", as_spreadsheet(model).row).count("A1") == 0
    assert not {"\t", "\n"} & set("".join(as_spreadsheet(model).formulas.values()))
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(model)))
    live = [cell.coordinate for page in book for row in page.rows for cell in row if cell.data_type == "f"]
    assert live == list(as_spreadsheet(model).formulas)


def test_a_name_keeps_its_signs_and_its_line():
    table = pd.DataFrame({'a" + "b\n<=2 ≥ 5α': [0, 1] * 20})
    model = GPClassifier(generations=2, random_state=0).fit(table, [1, 0] * 20)
    assert model.formula_ == r'"a\" + \"b <=2 ≥ 5α"'
    assert r'\text{a" + "b \textless{}=2 \(\geq\) 5\(\alpha\)}' in as_latex(model)


LEAVES = st.sampled_from(["ARG0", "ARG1", 0.0, 1.0, -2.5]).map(lambda token: [token])
ROWS = np.array([[a, b] for a in (0, 1e-7, 1, -2.5, 3) for b in (0, 1, -0.5)], float)


def branches(operands):
    def branch(name):
        parts = st.lists(operands, min_size=PRIMITIVES[name].arity, max_size=PRIMITIVES[name].arity)
        return parts.map(lambda chosen: [name, *(token for part in chosen for token in part)])

    return st.sampled_from(list(PRIMITIVES)).flatmap(branch)


@given(st.lists(st.recursive(LEAVES, branches, max_leaves=12).map(trees.from_tokens), min_size=5, max_size=10))
def test_simplifying_and_printing_keep_the_value(forest):
    class Protected(np.ndarray):
        def __truediv__(self, other):
            return FUNCTIONS["div"](np.asarray(self), np.asarray(other)).view(Protected)

    def number(value):
        return np.full(len(ROWS), value, float).view(Protected)

    features = GPClassifier()._learn_encoding(ROWS).features
    reader = {"x1": number(ROWS[:, 0]), "x2": number(ROWS[:, 1]), "n": number}
    reader |= {name: lambda a, name=name: number(FUNCTIONS[name](a)) for name in ("log", "exp")}
    reader |= {"choose": lambda *operands: number(np.where(*operands))}
    for tree in forest:
        value = trees.evaluate(tree, ROWS)
        assert len(simplify(tree)) <= len(tree)
        np.testing.assert_allclose(trees.evaluate(simplify(tree), ROWS), value, rtol=1e-12)
        text = re.sub(r"(?<![x\d])(\d+\.?\d*)", r"n(\1)", as_text(tree, features))
        with np.errstate(all="ignore"):
            printed = eval(text.replace("[", "n(").replace("]", ")").replace("if(", "choose("), reader)
        np.testing.assert_allclose(printed, value, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("tokens", "simplified"),
    [
        (["add", "mul", "ARG0", "sub", 3.0, 2.0, "less", "ARG1", "ARG1"], ["ARG0"]),
        (["choose", "exp", "ARG0", "ARG1", 4.0], ["ARG1"]),
        (["div", "ARG0", "ARG0"], ["div", "ARG0", "ARG0"]),
        (["log", "exp", "ARG0"], ["log", "exp", "ARG0"]),
    ],
)
def test_simplifying_removes_idle_code_but_not_protection(tokens, simplified):
    assert trees.to_tokens(simplify(trees.from_tokens(tokens))) == simplified
