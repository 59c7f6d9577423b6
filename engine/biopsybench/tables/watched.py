"""Work on a stranger's file, in a process that is ended if it takes too much."""

import contextlib
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from biopsybench.tables import limits


def run_watched(arguments: list[str], content: bytes, memory: int, seconds: float = math.inf) -> tuple[int, bytes]:
    """Run Python with `content` as its input. Return its status, which is 1 after an exception, and its output."""
    pipe, deadline = subprocess.PIPE, time.monotonic() + seconds
    with (
        psutil.Popen([sys.executable, "-P", *arguments], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process,
        ThreadPoolExecutor(1) as pool,
    ):

        def exchange() -> bytes:
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.write(content)
            return process.stdout.read(limits.MAX_BYTES + 1)

        output = pool.submit(exchange)
        with contextlib.suppress(psutil.NoSuchProcess):
            while wait([output], timeout=0.02).not_done:
                if process.memory_info().rss > memory or time.monotonic() > deadline:
                    process.kill()
        if len(output.result()) > limits.MAX_BYTES:
            process.kill()
        return process.wait(), output.result()
