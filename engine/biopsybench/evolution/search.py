"""A search from start to end: islands on threads, migration between them, progress and stopping."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from deap import gp
from filelock import FileLock
from joblib import effective_n_jobs

from biopsybench.evolution.island import Island, Resident, migrate
from biopsybench.evolution.kernel import nodes, state
from biopsybench.evolution.kernel.generations import advance
from biopsybench.evolution.outcome import Outcome
from biopsybench.evolution.rows import Rows
from biopsybench.evolution.settings import SearchSettings
from biopsybench.fitting.estimator import Monitor, Progress

WAITING_FOR = "the search to load, which takes longest the first time after installing"
_REPORT_SECONDS = 0.2
_PROGRESS_NATS = 0.1


class Ring(NamedTuple):
    islands: int = 1
    migrants: int = 0
    interval: int = 10
    """Generations between migrations, and between checks on whether to stop early."""


@dataclass(frozen=True)
class Found:
    front: list[gp.PrimitiveTree]
    """Ever larger programs, each of which costs less than the one before."""
    history: np.ndarray
    """Fitness, mean size and diversity, by island and generation."""
    migrations: list[int]


def search(
    matrix: np.ndarray, outcome: Outcome, settings: SearchSettings, ring: Ring, seed: int, monitor: Monitor
) -> Found:
    rows, stop = Rows(matrix, outcome), np.zeros(1, np.int64)
    populations = map(len, np.array_split(range(settings.population_size), ring.islands))
    seeds = np.random.SeedSequence(seed).generate_state(ring.islands, np.uint64)
    islands = [Island(rows, settings, size, own, stop) for size, own in zip(populations, seeds, strict=True)]

    def fitness(cost: np.ndarray) -> np.ndarray:
        return np.maximum(1 - cost / outcome.null_loss, 0)

    def report() -> None:
        histories = [island.history for island in islands]
        generation = max(sum(map(len, histories)) / len(islands) - 1, 0)
        best = tuple(float(fitness(history[-1, 0])) if len(history) else 0.0 for history in histories)
        monitor(Progress(generation / settings.generations, int(generation), best))

    migrations = []
    if len(islands) == 1 and settings.patience is None:
        ring = ring._replace(interval=settings.generations)
    threads = ThreadPoolExecutor(min(effective_n_jobs(settings.n_jobs), len(islands)))
    try:
        if not advance.signatures:
            _await([threads.submit(_load_kernel)], lambda: monitor(Progress(0.0, waiting_for=WAITING_FOR)))
        for epoch in range(1, math.ceil(settings.generations / ring.interval) + 1):
            until = min(epoch * ring.interval, settings.generations)
            _await([threads.submit(island.evolve, until) for island in islands], report)
            report()
            if _stalled(islands, settings.patience):
                break
            if len(islands) > 1 and ring.migrants and until % ring.interval == 0:
                migrate(islands, ring.migrants)
                migrations.append(until)
    finally:
        stop[0] = 1
        threads.shutdown(wait=False, cancel_futures=True)
    history = np.stack([island.history for island in islands])
    history[..., 0] = fitness(history[..., 0])
    front = [rows.in_original_units(tree) for tree in _front(islands)]
    return Found(front, history, migrations)


def _load_kernel() -> None:
    """Compile the kernel or load it from the cache. Workers that start together wait for one of them to compile."""
    with FileLock(Path(advance.stats.cache_path) / "evolution.lock"):
        advance.compile((numba.typeof(np.zeros(1, state.STATE)),))


def _await(futures: Iterable[Future], report: Callable[[], None]) -> None:
    while wait(futures, _REPORT_SECONDS).not_done:
        report()
    for future in futures:
        future.result()


def _stalled(islands: list[Island], patience: int | None) -> bool:
    if patience is None or len(islands[0].history) <= patience:
        return False
    before, now = np.min([island.history[[-1 - patience, -1], 0] for island in islands], axis=0)
    return bool(now > before - _PROGRESS_NATS)


def _front(islands: list[Island]) -> list[gp.PrimitiveTree]:
    found = [entry for island in islands for entry in island.front().items()]
    front: list[Resident] = []
    for _, resident in sorted(found, key=lambda entry: (entry[0], entry[1].fitness.values)):
        if not front or resident.fitness > front[-1].fitness:
            front.append(resident)
    return [nodes.unpack(resident.program) for resident in front]
