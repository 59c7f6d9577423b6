"""One population: the arrays that the kernel works in, and its programs as DEAP's migration sees them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from deap import base, gp, tools

from biopsybench.evolution.kernel import branches, breeding, interpreter, lanes, losses, nodes, regression, state
from biopsybench.evolution.kernel.generations import BIRTH, HISTORY, advance
from biopsybench.evolution.primitives import MAX_DEPTH
from biopsybench.evolution.rows import Rows, aligned

if TYPE_CHECKING:
    from biopsybench.evolution.settings import SearchSettings

_LOSSES = {"squared_error": state.SQUARED_ERROR, "likelihood": state.LIKELIHOOD, "partial_auc": state.PARTIAL_AUC}
_GUIDED_MOVES = {
    breeding.REGROW: 1,
    breeding.ADD_TERM: 3,
    breeding.REPLACE_TERM: 2,
    breeding.REPLACE: 2,
    breeding.PRUNE: 3,
    breeding.RELABEL: 2,
    breeding.NUDGE: 4,
    breeding.WRAP: 3,
}
_STACK = 2 * MAX_DEPTH + 8
"""Each level leaves at most two operands waiting."""
_SPAN = 32_768
"""The rows that a generation goes through together. It bounds the memory of the subtrees that are kept."""
_MOST_KEPT = 512
_LEEWAY = 16.0
"""A program is fitted exactly if its estimated cost comes within this many nats of the best that is no larger."""
_FIRST_ROOM = 1200
"""The nodes that a program has room for at first, where there is no limit."""


class Cost(base.Fitness):
    weights = (-1.0,)


@dataclass(eq=False)
class Resident:
    program: np.ndarray
    fitness: Cost


class Island:
    """It has its own random stream and its own scratch memory, so islands can run in any order, on any threads."""

    def __init__(self, rows: Rows, settings: "SearchSettings", population: int, seed: int, stop: np.ndarray) -> None:
        self._rows, self._limit = rows, settings.max_length
        self._states = np.zeros(1, state.STATE)
        self._arrays: dict[str, np.ndarray] = {}
        outcome, terms = rows.outcome, settings.max_terms
        loss = state.HAZARD if outcome.hazard else _LOSSES[settings.fitness]
        # A term's weight will sit one level above it.
        max_depth = settings.max_depth - (terms > 1)
        cache_size = 1 << (16 * population - 1).bit_length()
        # With weights, what is kept is whole terms, on all rows at once. Without, it is subtrees, a span at a time.
        span, places = rows.padded, 1 + 2 * terms
        if loss == state.SQUARED_ERROR:
            span, places = min(span, _SPAN), min(population // 2 + 1, _MOST_KEPT)
        moves = _GUIDED_MOVES if settings.guided_mutation else {breeding.REGROW: breeding.MOVE_TABLE}
        self._set(
            population=population,
            tournament=settings.tournament_size,
            max_depth=max_depth,
            initial_depth=min(settings.initial_depth, max_depth, (self._limit or _FIRST_ROOM) - 1),
            loss=loss,
            max_terms=terms,
            no_clones=settings.no_clones,
            inputs=rows.inputs,
            rows=rows.count,
            column_bytes=4 * rows.padded,
            cache_mask=cache_size - 1,
            span=4 * span,
            places=places,
            crossover=settings.crossover_probability,
            mutation=settings.mutation_probability,
            ridge=settings.ridge,
            total_events=outcome.events.sum(),
            total_exposure=outcome.exposure.sum(),
            null_intercept=outcome.null_intercept,
            null_loss=outcome.null_loss,
            # The estimate is of the likelihood, which says little about a partial AUC.
            leeway=np.inf if loss == state.PARTIAL_AUC else _LEEWAY,
            leader_cost=np.inf,
            random=seed,
        )
        self._hold(
            columns=rows.columns,
            events=rows.events,
            exposure=rows.exposure,
            prices=np.array([settings.prices[name] for name in nodes.KINDS], float),
            moves=np.repeat(list(moves), list(moves.values())).astype(np.int64),
            stop=stop,
            parent_costs=np.zeros(population),
            child_costs=np.zeros(population),
            front_costs=np.full(state.FRONT_SIZES + 1, np.inf),
            cache=np.zeros((cache_size, 3), np.int64),
            history=np.zeros((settings.generations + 1, len(HISTORY))),
            holes=np.zeros(_STACK, np.int64),
            stack=np.zeros(_STACK, np.int64),
            kept=np.zeros((places, 2), np.int64),
            kept_columns=aligned(places, span),
            carried=aligned(population, losses.CARRIED // 4),
            births=np.zeros((population, BIRTH), np.int64),
            tallies=np.zeros((branches.TALLIES, 2), np.int64),
            slots=aligned(_STACK, interpreter.BLOCK_BYTES // 4),
            chosen=np.zeros(regression.SIDE, np.int64),
            signatures=np.zeros(places),
            products=np.zeros((places, places + 1)),
            leader_slopes=aligned(2, rows.padded),
            work=aligned(3, rows.padded),
            algebra=np.zeros((3 + regression.SIDE, regression.SIDE)),
            bins=np.zeros((state.BINS, 2)),
        )
        # The intercept has the first place, and the first leader ignores the inputs.
        self._arrays["kept_columns"][0], self._arrays["products"][0] = 1, np.nan
        self._arrays["leader_slopes"][:] = rows.exposure * outcome.null_intercept, rows.exposure
        self._make_room(self._limit or _FIRST_ROOM)

    def _set(self, **values: float) -> None:
        for name, value in values.items():
            self._states[name] = value

    def _get(self, name: str) -> int:
        return int(self._states[name][0])

    def _hold(self, **arrays: np.ndarray) -> None:
        self._arrays |= arrays
        self._set(**{name: array.ctypes.data for name, array in arrays.items()})

    def _make_room(self, length: int) -> None:
        capacity, population = length + 2 + nodes.OVERRUN, self._get("population")
        counts = {"parents": population, "children": population, "front": state.FRONT_SIZES + 1}
        programs = {name: np.zeros((count, capacity), np.int64) for name, count in counts.items()}
        for name in counts.keys() & self._arrays.keys():
            programs[name][:, : self._get("capacity")] = self._arrays[name]
        self._hold(
            **programs,
            draft=np.zeros(capacity, np.int64),
            abridged=np.zeros(capacity, np.int64),
            hashes=np.zeros(capacity, np.int64),
            powers=branches.powers(capacity),
            fragment=np.zeros(capacity + breeding.FRAGMENT_ROOM, np.int64),
            instructions=np.zeros((capacity, interpreter.INSTRUCTION), np.int64),
            constants=aligned(capacity, lanes.WIDTH),
        )
        # Without a limit, there must be room for the longest program crossed with itself and then mutated.
        roomy = self._limit or length // 2 - breeding.FRAGMENT_ROOM
        self._set(capacity=capacity, max_length=length, roomy=roomy)

    def evolve(self, until: int) -> None:
        """Run up to a generation, where generation 0 is the random one."""
        self._set(until=until)
        while self._get("generation") <= until and not self._arrays["stop"][0]:
            if self._get("longest") > self._get("roomy"):
                self._make_room(2 * self._get("max_length"))
            advance(self._states)
            # The kernel swaps parents and children after each generation.
            held = {array.ctypes.data: array for array in self._arrays.values()}
            for name in ("parents", "children", "parent_costs", "child_costs"):
                self._arrays[name] = held[self._get(name)]

    @property
    def history(self) -> np.ndarray:
        """A row of `HISTORY` for each finished generation. It may be read while the island runs."""
        return self._arrays["history"][: self._get("generation")]

    def population(self) -> list[tuple[gp.PrimitiveTree, float]]:
        return list(zip(map(nodes.unpack, self._arrays["parents"]), self._arrays["parent_costs"], strict=True))

    def front(self) -> dict[int, Resident]:
        """Return the best program ever seen of each size."""
        found = enumerate(zip(self._arrays["front"], self._arrays["front_costs"].tolist(), strict=True))
        return {size: Resident(program, Cost((cost,))) for size, (program, cost) in found if cost < np.inf}

    def _extremes(self, count: int) -> np.ndarray:
        order = self._arrays["parent_costs"].argsort(kind="stable")
        return np.union1d(order[:count], order[-count:])

    def _residents(self, places: np.ndarray) -> list[Resident]:
        programs, costs = self._arrays["parents"][places], self._arrays["parent_costs"][places].tolist()
        return [Resident(row[: row[0] + 2], Cost((cost,))) for row, cost in zip(programs, costs, strict=True)]

    def _settle(self, places: np.ndarray, residents: list[Resident]) -> None:
        longest = max(self._get("longest"), *(len(each.program) - 2 for each in residents))
        while longest > self._get("roomy"):
            self._make_room(2 * self._get("max_length"))
        for place, each in zip(places, residents, strict=True):
            self._arrays["parents"][place, : len(each.program)] = each.program
            self._arrays["parent_costs"][place] = each.fitness.values[0]
        self._set(longest=longest, best=int(self._arrays["parent_costs"].argmin()))


def migrate(islands: list[Island], count: int) -> None:
    """Copy each island's best programs over the worst of the next island in the ring."""
    places = [island._extremes(count) for island in islands]
    demes = [island._residents(chosen) for island, chosen in zip(islands, places, strict=True)]

    def copies_of_best(deme: list[Resident], count: int) -> list[Resident]:
        return [Resident(each.program.copy(), each.fitness) for each in tools.selBest(deme, count)]

    tools.migRing(demes, count, copies_of_best, replacement=tools.selWorst)
    for island, chosen, deme in zip(islands, places, demes, strict=True):
        island._settle(chosen, deme)
