"""Rewrites that give the same value for every finite input. Algebra's x/x = 1 is not one: division is protected."""

from typing import Any

import numpy as np
from deap import gp

from biopsybench.evolution import trees
from biopsybench.evolution.primitives import FUNCTIONS
from biopsybench.evolution.trees import Token

_ZERO: list[Token] = [0.0]


def simplify(tree: gp.PrimitiveTree) -> gp.PrimitiveTree:
    return trees.from_tokens(trees.fold(tree, lambda value: [value], lambda place: [f"ARG{place}"], _rewrite))


def _rewrite(name: str, *operands: Any) -> Any:
    if all(isinstance(operand[0], float) for operand in operands):
        with np.errstate(all="ignore"):
            value = float(FUNCTIONS[name](*(operand[0] for operand in operands)))
        if np.isfinite(value):
            return [value]
    match name, *operands:
        case "choose", [float(test)], yes, no:
            return yes if test > 0 else no
        case "choose", ["exp", *_], yes, _:
            return yes
        case "choose", _, yes, no if yes == no:
            return yes
        case "choose", ["less" | "greater", *_] as test, [1.0], [0.0]:
            return test
        case "sub" | "less" | "greater", a, b if a == b:
            return _ZERO
        case "mul" | "div", a, b if _ZERO in (a, b):
            return _ZERO
        case ("add" | "sub", kept, [0.0]) | ("add", [0.0], kept) | ("mul" | "div", kept, [1.0]) | ("mul", [1.0], kept):
            return kept
    return trees.joined(name, *operands)
