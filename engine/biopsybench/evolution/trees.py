"""Programs as DEAP trees: building them from plain tokens, walking them, and the one float64 evaluator."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from deap import gp

from biopsybench.errors import InputError
from biopsybench.evolution.primitives import FUNCTIONS, PRIMITIVES

Token = str | float
"""A function's name, an input as ARG0, ARG1 and so on, or a constant."""
Result = TypeVar("Result")


def node(token: Token) -> gp.Primitive | gp.Terminal:
    if not isinstance(token, str):
        return gp.Terminal(float(token), False, object)
    if token in PRIMITIVES:
        return PRIMITIVES[token]
    if re.fullmatch(r"ARG\d+", token):
        return gp.Terminal(token, True, object)
    raise InputError("This formula holds an unknown function, so it is damaged. Train the model again.")


def from_tokens(tokens: Iterable[Token]) -> gp.PrimitiveTree:
    """Build a tree without DEAP's `from_string`, which calls `eval`."""
    return gp.PrimitiveTree(map(node, tokens))


def to_tokens(tree: gp.PrimitiveTree) -> list[Token]:
    return [each.name if each.arity else each.value for each in tree]


def joined(name: str, *operands: list[Token]) -> list[Token]:
    return [name, *(token for operand in operands for token in operand)]


def input_place(token: str) -> int:
    return int(token.removeprefix("ARG"))


def fold(
    tree: gp.PrimitiveTree,
    constant: Callable[[float], Result],
    feature: Callable[[int], Result],
    function: Callable[..., Result],
) -> Result:
    """Work up from the leaves. `function` gets a name and the results for its operands."""
    stack: list[Result] = []
    for each in reversed(tree):
        if each.arity:
            stack[-each.arity :] = [function(each.name, *stack[: -each.arity - 1 : -1])]
        else:
            stack.append(feature(input_place(each.value)) if isinstance(each.value, str) else constant(each.value))
    return stack.pop()


def evaluate(tree: gp.PrimitiveTree, matrix: np.ndarray) -> np.ndarray:
    """Return a tree's value for each row. It is infinite or NaN only where float64 overflows."""
    with np.errstate(all="ignore"):
        value: Any = fold(tree, np.float64, matrix.T.__getitem__, lambda name, *operands: FUNCTIONS[name](*operands))
    return np.broadcast_to(value, len(matrix))


def features_in(tree: gp.PrimitiveTree) -> list[int]:
    return sorted({input_place(each.value) for each in tree if not each.arity and isinstance(each.value, str)})


def summands(tree: gp.PrimitiveTree) -> list[slice]:
    """Return the places of the terms that the top of a tree adds up."""
    places, at = [], 0
    while at < len(tree):
        if tree[at].name == "add":
            at += 1
        else:
            places.append(tree.searchSubtree(at))
            at = places[-1].stop
    return places


def terms_of(tree: gp.PrimitiveTree) -> list[gp.PrimitiveTree]:
    return [gp.PrimitiveTree(tree[place]) for place in summands(tree)]
