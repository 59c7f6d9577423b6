"""The settings of a search, from which the estimators, the form and the command line all derive."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from biopsybench.evolution.primitives import MAX_DEPTH, MAX_TERMS, PRIMITIVES

PAPER: dict[str, Any] = {
    "population_size": 1000,
    "generations": 1000,
    "max_length": None,
    "fitness": "squared_error",
    "parsimony": 0.0,
    "bag": 1,
    "tournament_size": 4,
    "crossover_probability": 0.7,
    "mutation_probability": 0.3,
    "initial_depth": 5,
    "max_depth": 12,
    "term_weights": False,
    "guided_mutation": False,
    "no_clones": False,
    "patience": None,
    "search_rows": None,
}
"""Ludwig's (2010) settings, with our choices where the paper is silent."""
PAPER_ISLANDS = {"islands": 10, "migrants": 10, "migration_interval": 100}


def setting(title: str, description: str, **limits: Any) -> Any:
    return Field(title=title, description=description, **limits)


@dataclass(repr=False, eq=False, kw_only=True)
class SearchSettings:
    population_size: Annotated[
        int, setting("Population", "Programs in each generation, over all islands.", ge=4, le=20_000)
    ] = 400
    generations: Annotated[int, setting("Generations", "The most generations to run.", ge=1, le=100_000)] = 300
    max_length: Annotated[
        int | None,
        setting("Most nodes", "Inputs, numbers and operations in the formula. Empty for no limit.", ge=1, le=2000),
    ] = 25
    fitness: Annotated[
        Literal["likelihood", "partial_auc", "squared_error"],
        setting(
            "Fitness",
            "What the search improves. partial_auc looks only at sensitivities of 90% and above, and so overfits: "
            "on new cases it has done worse than likelihood, even by the partial AUC.",
        ),
    ] = "likelihood"
    parsimony: Annotated[
        float, setting("Parsimony", "How much a node must improve the fit to earn its place.", ge=0, le=1000)
    ] = 1.0
    bag: Annotated[
        int, setting("Formulas in the bag", "Above 1, average formulas from resampled cases.", ge=1, le=100)
    ] = 1
    pick_size: Annotated[
        int | None,
        setting("Pick from the front", "After the search, take the best formula of at most this many nodes.", ge=1),
    ] = None
    tournament_size: Annotated[int, setting("Tournament", "Programs that compete to be a parent.", ge=1, le=100)] = 7
    crossover_probability: Annotated[
        float, setting("Crossover", "The chance that a child takes a branch from a second parent.", ge=0, le=1)
    ] = 0.5
    mutation_probability: Annotated[
        float, setting("Mutation", "The chance that a child is changed at random.", ge=0, le=1)
    ] = 0.7
    initial_depth: Annotated[int, setting("Initial depth", "The least depth of the first programs.", ge=0, le=8)] = 1
    max_depth: Annotated[int, setting("Greatest depth", "No program is ever deeper.", ge=2, le=MAX_DEPTH)] = 12
    term_weights: Annotated[
        bool, setting("Fit term weights", "Fit a weight to each term of the sum. Not used with squared_error.")
    ] = True
    ridge: Annotated[float, setting("Ridge penalty", "Pulls the terms' weights towards 0.", ge=1e-3, le=1e6)] = 1.0
    guided_mutation: Annotated[
        bool, setting("Guided mutation", "Also tune constants, prune, and add thresholds, products and ratios.")
    ] = True
    no_clones: Annotated[bool, setting("No clones", "A second copy of a program loses every tournament.")] = True
    patience: Annotated[
        int | None, setting("Patience", "Stop after this many generations without progress. Empty to run all.", ge=1)
    ] = None
    search_rows: Annotated[
        int | None, setting("Rows to search on", "Larger tables are sampled; weights use every row.", ge=100)
    ] = 10_000
    random_state: Any = None
    n_jobs: int | None = -1

    @property
    def max_terms(self) -> int:
        return MAX_TERMS if self.term_weights and self.fitness != "squared_error" else 1

    @property
    def prices(self) -> dict[str, float]:
        """What each kind of node adds to the loss, in nats. The additions and weights between terms are free."""
        relative = dict.fromkeys(PRIMITIVES, 2.5) | {"constant": 2.0, "input": 0.5}
        return {kind: self.parsimony * price for kind, price in relative.items()}
