"""A program whose units misbehave on request. It imports no science, so its worker starts at once."""

import os
import pickle
import signal
import time

from biopsybench.jobs.work import Report


def program():
    return pickle.dumps(_open)


def _open():
    return _perform


def _perform(unit, report):
    report(Report(0.5, curve=((0, (os.getpid(),)),)))
    hoard = []
    match unit.get("antic"):
        case "hang":
            time.sleep(600)
        case "hoard":
            for _ in range(20):
                hoard.append(b"x" * 20_000_000)
            time.sleep(600)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "raise":
            raise KeyError("no such thing")
        case "chatter":
            os.write(1, b"not an answer")
    return None, (os.getpid(), os.nice(0), os.environ["OMP_NUM_THREADS"])
