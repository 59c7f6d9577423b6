"""A fitted model as Python and as LaTeX, each complete: missing values, protection and the map to a probability."""

from typing import TYPE_CHECKING

from biopsybench.evolution import trees
from biopsybench.evolution.formula import Formula
from biopsybench.evolution.legend import level_values, missing_value
from biopsybench.evolution.notation import latex_name, latex_number, latex_terms, latex_text
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel

DISCLAIMER = "A formula evolved by biopsybench, a research and teaching tool that is not a medical device."
_OPERATORS = {"add": "+", "sub": "-", "mul": "*"}
_COMPARISONS = {"less": "<", "greater": ">"}
_PYTHON = f'''"""{DISCLAIMER}"""

import math


def number(value, missing):
    empty = str(value).strip() in ("None", "<NA>", "")
    return missing if empty or not math.isfinite(float(value)) else float(value)


def level(value, values, missing):
    """Look a word up. One that the model never saw counts as missing."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return missing if value is None else values.get(str(value), missing)


def div(a, b):
    return 0.0 if abs(b) < {NEAR_ZERO} else a / b


def log(a):
    return 0.0 if abs(a) < {NEAR_ZERO} else math.log(abs(a))


def exp(a):
    return math.exp(min(max(a, -{EXP_LIMIT}), {EXP_LIMIT}))


def finite(value, overflowed):
    return value if math.isfinite(value) else overflowed


def risk(case):
    """Score a case, given as a mapping from each input's name to its value, or to None where it is missing."""
'''


def as_python(model: "FormulaModel") -> str:
    """Return a module, needing only the standard library, whose `risk(case)` gives the model's score."""
    lines = []
    for place, feature in model.features_used().items():
        cell, missing = f"case[{feature.input.name!r}]", missing_value(feature)
        read = f"number({cell}" if feature.input.kind == "number" else f"level({cell}, {level_values(feature)!r}"
        lines.append(f"x{place + 1} = {read}, {missing!r})")
    lines.append("score = 0.0")
    for formula in model.formulas:
        lines.append(f"value = {_python_expression(formula)}")
        lines.append(f"score += finite({formula.intercept!r} + {formula.slope!r} * value, {formula.fallback!r})")
    if model.bag > 1:
        lines.append(f"score /= {model.bag}")
    lines.append("return score" if model.hazard_ else "return 1 / (1 + math.exp(min(-score, 700)))")
    return _PYTHON + "".join(f"    {line}\n" for line in lines)


def _python_expression(formula: Formula) -> str:
    def function(name: str, *operands: str) -> str:
        if name in _OPERATORS:
            return f"({operands[0]} {_OPERATORS[name]} {operands[1]})"
        if name in _COMPARISONS:
            return f"float({operands[0]} {_COMPARISONS[name]} {operands[1]})"
        if name == "choose":
            return "({1} if {0} > 0 else {2})".format(*operands)
        return f"{name}({', '.join(operands)})"

    return trees.fold(formula.tree, repr, lambda place: f"x{place + 1}", function)


def latex_equations(model: "FormulaModel") -> list[str]:
    """Return the rows of an alignment: each formula a term to a line, and then the map to the score."""
    rows, lines = [], []
    for place, formula in enumerate(model.formulas, 1):
        symbol = "F" if model.bag == 1 else f"F_{{{place}}}"
        first, *others = latex_terms(formula.tree, model.encoding_.features)
        rows += [f"{symbol} = {{}} & {first}", *(f"& {term}" for term in others)]
        sign = "-" if formula.slope < 0 else "+"
        lines.append(rf"{latex_number(formula.intercept)} {sign} {latex_number(abs(formula.slope))} \cdot {symbol}")
    name = r"\text{log hazard ratio}" if model.hazard_ else r"\text{log-odds}"
    if model.bag == 1:
        rows.append(f"{name} = {{}} & {lines[0]}")
    else:
        rows.append(f"{name} = {{}} & " + r" \\ & + ".join(rf"\frac{{{line}}}{{{model.bag}}}" for line in lines))
    return rows if model.hazard_ else [*rows, rf"\text{{risk}} = {{}} & \frac{{1}}{{1 + e^{{-{name}}}}}"]


def as_latex(model: "FormulaModel") -> str:
    """Return the equations and what they assume, for a document that loads amsmath."""
    near_zero = latex_number(NEAR_ZERO)
    notes = [
        r"Square brackets give 1 if what they hold is true, and 0 otherwise.",
        rf"A fraction is 0 if its denominator lies nearer to zero than ${near_zero}$, and so is the logarithm of such "
        rf"a number. The argument of $\exp$ is held between $-{EXP_LIMIT:g}$ and ${EXP_LIMIT:g}$.",
    ]
    for feature in model.features_used().values():
        note = f"Where it is missing, ${latex_name(feature)} = {latex_number(missing_value(feature))}$."
        if feature.input.kind == "ordinal":
            counted = (f"${latex_text(level)} = {value:g}$" for level, value in level_values(feature).items())
            note += f" It counts {', '.join(counted)}."
        notes.append(note)
    return "\n".join(
        [
            r"\begin{align*}",
            " \\\\\n".join(latex_equations(model)),
            r"\end{align*}",
            r"\begin{itemize}",
            *(rf"\item {note}" for note in notes),
            r"\end{itemize}",
            "",
        ]
    )
