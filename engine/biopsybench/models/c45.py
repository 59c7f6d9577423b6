"""Quinlan's C4.5 decision tree: gain ratio, a branch per level, shared-out missing values, pessimistic pruning."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from biopsybench.fitting.entry import ModelEntry
from biopsybench.fitting.estimator import Classifier
from biopsybench.models.c45_growth import Cases, Grower, divide


class Branch(NamedTuple):
    """A node of the fitted tree in words, for drawing."""

    parent: int
    depth: int
    answer: str
    """The answer to the parent's question that leads here."""
    question: str
    """The input that is asked about next, or "" at a leaf."""
    cases: float
    positives: float


@dataclass(repr=False, eq=False)
class C45Classifier(Classifier):
    prune: Annotated[
        bool, Field(title="Prune the tree", description="A pruned tree is easier to read, but ranks cases less well.")
    ] = False
    laplace: Annotated[
        bool, Field(title="Laplace leaves", description="Add one case of each outcome, so small leaves are less sure.")
    ] = True
    confidence: Annotated[
        float, Field(ge=0.001, le=0.5, title="Pruning confidence", description="Smaller values prune harder.")
    ] = 0.25
    min_leaf: Annotated[
        int, Field(ge=1, title="Fewest cases in a branch", description="A question needs two branches of this size.")
    ] = 2

    def fit(self, X: Any, y: Any) -> Self:
        positive = self._begin_fit(X, y)
        levels = [len(each.levels) if each.kind == "nominal" else 0 for each in self.encoding_.inputs]
        grower = Grower(self.encoding_.codes(X), positive, levels, self.min_leaf)
        root = grower.grow(grower.everyone)
        nodes = [grower.prune(root, grower.everyone, self.confidence) if self.prune else root]
        # Laid out breadth first, a node's children are neighbours and come after it.
        for node in nodes:
            nodes.extend(node.children)
        self.counts_ = np.array([node.counts for node in nodes])
        self.columns_ = np.array([node.column for node in nodes])
        self.thresholds_ = np.array([node.threshold for node in nodes])
        self.branches_ = np.array([len(node.children) for node in nodes])
        return self

    def _risk(self, X: Any) -> np.ndarray:
        codes = self.encoding_.codes(X)
        sizes, children = self.counts_.sum(axis=1), self._children()
        risk = np.zeros(len(codes))
        waiting = [(0, 0, Cases(np.arange(len(codes)), np.ones(len(codes))))]
        while waiting:
            node, parent, cases = waiting.pop()
            if below := children[node]:
                shares = sizes[below] / sizes[node]
                parts = divide(cases, codes[cases.rows, self.columns_[node]], self.thresholds_[node], shares)
                waiting += [(child, node, part) for child, part in zip(below, parts, strict=True) if len(part.rows)]
            else:
                # A level that no training case had at this point is judged by the cases above it.
                known = node if sizes[node] > 0 else parent
                risk[cases.rows] += (
                    cases.weights * (self.counts_[known, 1] + self.laplace) / (sizes[known] + 2 * self.laplace)
                )
        return risk.clip(0, 1)

    def outline(self) -> list[Branch]:
        """Return the nodes, root first and every parent before its children."""
        answers = {0: (-1, 0, "")}
        outline = []
        for node, below in enumerate(self._children()):
            question = self.encoding_.inputs[self.columns_[node]].name if below else ""
            outline.append(Branch(*answers[node], question, self.counts_[node].sum(), self.counts_[node, 1]))
            for child, answer in zip(below, self._answers(node) if below else [], strict=True):
                answers[child] = (node, outline[node].depth + 1, answer)
        return outline

    def paths(self) -> list[str]:
        """Return the answers that lead to each node of the outline."""
        outline, paths = self.outline(), [""]
        for branch in outline[1:]:
            step = f"{outline[branch.parent].question} {branch.answer}"
            paths.append(f"{paths[branch.parent]}, {step}" if branch.parent else step)
        return paths

    def _answers(self, node: int) -> list[str]:
        asked, threshold = self.encoding_.inputs[self.columns_[node]], self.thresholds_[node]
        if asked.kind == "nominal":
            return [f"is {level}" for level in asked.levels]
        if asked.kind == "ordinal":
            return [f"up to {asked.levels[int(threshold) - 1]}", f"from {asked.levels[int(threshold)]}"]
        return [f"≤ {threshold:g}", f"> {threshold:g}"]

    def _children(self) -> list[range]:
        # Counts that are never negative put every child after its parent, so a damaged file cannot make a loop.
        counts = self.branches_.clip(0)
        ends = 1 + counts.cumsum()
        return [range(end - count, end) for end, count in zip(ends.tolist(), counts.tolist(), strict=True)]


ENTRY = ModelEntry(
    name="c45",
    title="Decision tree (C4.5)",
    description="A tree of questions about the inputs, which can be followed by hand.",
    source="Quinlan 1993; Laplace leaves after Provost and Domingos 2003",
    estimator=C45Classifier,
    presets={"pruned": {"prune": True, "laplace": False}},
    tuning={"prune": [False, True], "min_leaf": [2, 10]},
)
