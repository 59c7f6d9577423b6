"""The paper's search, at most 50 nodes, in biopsybench and in each peer.

Each returns a function that scores new rows, and the mean size of the last generation's programs.
"""

import operator
import random

import numpy as np
from deap import algorithms, base, gp, tools

from biopsybench import GPClassifier
from biopsybench.evolution.primitives import primitive_set

POPULATION, MAX_LENGTH, MAX_DEPTH = 1000, 50, 12


def ours(X, y, generations, seed):
    model = GPClassifier.paper(generations=generations, max_length=MAX_LENGTH, random_state=seed).fit(X, y)
    return lambda new: model.predict_proba(new)[:, 1], model.history_[0, -1, 1]


def operon(X, y, generations, seed):
    from pyoperon.sklearn import SymbolicRegressor

    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,log,exp,fmin,fmax,constant,variable",
        population_size=POPULATION,
        generations=generations,
        max_evaluations=10**9,
        tournament_size=4,
        max_depth=MAX_DEPTH,
        max_length=MAX_LENGTH,
        crossover_probability=0.7,
        mutation_probability=0.3,
        n_threads=1,
        epsilon=0.0,
        random_state=seed,
    ).fit(X, y.astype(float))
    assert model.stats_["generations"] == generations
    return model.predict, np.mean([each.Genotype.Length for each in model.individuals_[:POPULATION]])


def gplearn(X, y, generations, seed):
    """It has no limit on size, no comparisons and no exp, and it either crosses or mutates."""
    from gplearn.genetic import SymbolicClassifier

    model = SymbolicClassifier(
        population_size=POPULATION,
        generations=generations + 1,
        tournament_size=4,
        init_depth=(5, 6),
        function_set=("add", "sub", "mul", "div", "log", "min", "max"),
        p_crossover=0.7,
        p_subtree_mutation=0.3,
        p_hoist_mutation=0,
        p_point_mutation=0,
        parsimony_coefficient=0,
        random_state=seed,
    ).fit(X, y)
    return lambda new: model.predict_proba(new)[:, 1], model.run_details_["average_length"][-1]


class _Fitness(base.Fitness):
    weights = (1.0,)


class _Program(gp.PrimitiveTree):
    def __init__(self, nodes):
        super().__init__(nodes)
        self.fitness = _Fitness()


def _random_constant():
    return random.uniform(-2, 2)


def deap(X, y, generations, seed):
    """DEAP's own loop and interpreter, on our primitives and our fitness."""
    random.seed(seed)
    primitives = primitive_set(X.shape[1])
    primitives.addEphemeralConstant("constant", _random_constant)

    def value(program, rows):
        return np.broadcast_to(gp.compile(program, primitives)(*rows.T), len(rows))

    def correlation(program):
        return np.nan_to_num(np.corrcoef(value(program, X), y)[0, 1])

    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda program: (correlation(program) ** 2,))
    toolbox.register("select", tools.selTournament, tournsize=4)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=lambda pset, type_: gp.genGrow(pset, 0, 3), pset=primitives)
    for name in ("mate", "mutate"):
        toolbox.decorate(
            name, gp.staticLimit(len, MAX_LENGTH), gp.staticLimit(operator.attrgetter("height"), MAX_DEPTH)
        )
    grown = (_Program(gp.genHalfAndHalf(primitives, 5, 6)) for _ in iter(int, 1))
    small = (program for program in grown if len(program) <= MAX_LENGTH)
    best = tools.HallOfFame(1)
    first = [next(small) for _ in range(POPULATION)]
    last, _ = algorithms.eaSimple(first, toolbox, 0.7, 0.3, generations, halloffame=best, verbose=False)
    return lambda new: np.sign(correlation(best[0])) * value(best[0], new), np.mean([len(each) for each in last])
