"""Whose turn it is: people share the workers equally, and so do each person's jobs."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection

from biopsybench.jobs.job import Job

# Recent use is what counts, or a newcomer's long study would shut out one that has run for hours.
HALF_LIFE_SECONDS = 60.0


class FairShare:
    def __init__(self) -> None:
        self._used: defaultdict[str, float] = defaultdict(float)  # worker seconds, by owner and by job
        self._charged_until = time.monotonic()

    def charge(self, jobs: Collection[Job], now: float) -> None:
        """Count the time since the last call against the jobs that have units in flight."""
        seconds, self._charged_until = now - self._charged_until, now
        kept = 0.5 ** (seconds / HALF_LIFE_SECONDS)
        self._used = defaultdict(float, {key: used * kept for key, used in self._used.items() if used > 1e-6})
        for job in jobs:
            for key in (job.owner, job.id):
                self._used[key] += seconds * len(job.flights)

    def order(self, jobs: Collection[Job]) -> list[Job]:
        """Return the jobs that have units waiting, with the next to be served first. Ties keep their order."""
        busy = Counter(job.owner for job in jobs for _ in job.flights)
        waiting = [job for job in jobs if job.waiting]
        waiting.sort(key=lambda job: (len(job.flights), self._used[job.id]))
        # A person's second job comes after everybody's first.
        turns = {}
        for job in waiting:
            turns[job] = busy[job.owner], self._used[job.owner]
            busy[job.owner] += 1
        return sorted(waiting, key=turns.__getitem__)
