"""Model files within limits of size, memory and time: a few crafted numbers can ask for all of a machine."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.errors import InputError
from biopsybench.tables.watched import run_watched

if TYPE_CHECKING:
    from biopsybench.frozen.model import FrozenModel

MAX_MB = 200
MAX_MEMORY = 2000 * 10**6
MAX_SECONDS = 120
# It prints the reason for a refusal. Collecting garbage and tidying up would take a third of its time.
_TRIAL = """
import gc, os, sys
gc.disable()
from biopsybench.frozen.format import InputError, from_bytes
try:
    from_bytes(sys.stdin.buffer.read())
except InputError as refusal:
    os.write(1, str(refusal).encode())
os._exit(0)
"""


def write_model(model: "FrozenModel") -> bytes:
    from biopsybench.frozen.format import to_bytes

    if len(written := to_bytes(model)) > MAX_MB * 10**6:
        raise InputError(f"This model is larger than a model file may be, which is {MAX_MB} MB. Train a smaller one.")
    return written


def read_model(file: Path | bytes) -> "FrozenModel":
    """Return the model in a file from anywhere, once it has passed its checks in a process of its own."""
    if not isinstance(file, bytes):
        with Path(file).open("rb") as opened:
            file = opened.read(MAX_MB * 10**6 + 1)
    if len(file) > MAX_MB * 10**6:
        raise InputError(f"This is larger than a model file may be, which is {MAX_MB} MB. Check that it is one.")
    with ThreadPoolExecutor(1) as pool:
        trial = pool.submit(run_watched, ["-c", _TRIAL], file, MAX_MEMORY, MAX_SECONDS)
        # The trial's time goes on these same imports, so they cost nothing beside it.
        import_module("biopsybench.fitting.estimator")
        from biopsybench.frozen.format import from_bytes
    status, refusal = trial.result()
    if status:
        raise InputError(
            "Checking this model file takes more memory or time than any sound one needs. "
            "Get a fresh copy, or freeze the model again."
        )
    if refusal:
        raise InputError(refusal.decode())
    return from_bytes(file)
