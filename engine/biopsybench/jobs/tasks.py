"""Every kind of background task.

Each names a `function(payload: dict, blob: Path, report: Callable[[float], None]) -> Dataset`, which runs in a worker.
"""

TASKS: dict[str, str] = {"images": "imaging.extraction:run_task"}
