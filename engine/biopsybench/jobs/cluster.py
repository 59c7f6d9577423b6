"""Units on a Dask cluster. Dask is an extra, so it is imported only once an address is given."""

import logging
from collections import Counter
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from uuid import uuid4

from biopsybench.errors import InputError
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.remote import run_on_dask_worker, versions
from biopsybench.jobs.work import POLL_SECONDS, Report, UnitFailed, Watch, Work, WorkerLost
from biopsybench.loopback import is_loopback

if TYPE_CHECKING:
    from distributed import Client, Future, Security

_CONNECT_SECONDS = 5
_REFRESH_SECONDS = 1.0
_TLS_SETTINGS = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, …__TLS__CLIENT__CERT and …__TLS__CLIENT__KEY"


def is_private(address: str) -> bool:
    """Return whether patient data sent to this address is encrypted or stays on this machine."""
    parts = urlsplit(address)
    return parts.scheme == "tls" or is_loopback(parts.hostname)


def check_address(address: str) -> str:
    """Return a scheduler's address in full, or say why it cannot be used."""
    full = address if "://" in address else f"tcp://{address}"
    try:
        parts = urlsplit(full)
        usable = parts.scheme in ("tcp", "tls") and parts.hostname and parts.port
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"'{address}' is not a Dask scheduler's address. Write it as tls://HOST:8786.")
    if not is_private(full):
        raise InputError(
            f"A cluster beyond this machine needs TLS, because patient data travels to it. "
            f"Start the scheduler with certificates, and give tls://{parts.netloc}."
        )
    if not find_spec("distributed"):
        raise InputError("A cluster needs Dask. Install it with: pip install 'biopsybench[cluster]'")
    _security(full)
    return full


def _security(address: str) -> "Security | None":
    if not address.startswith("tls://"):
        return None
    from distributed import Security

    security = Security(require_encryption=True)
    files = security.get_tls_config_for_role("client")
    if not (files["ca_file"] and files["cert"]):
        raise InputError(f"A tls:// cluster needs certificates. Set {_TLS_SETTINGS} to their files.")
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise InputError(f"The cluster's certificates cannot be read ({error}). Check {_TLS_SETTINGS}.") from None
    return security


def _silence_dask() -> None:
    """Its log would repeat what `waiting_for` says, and can quote a task's arguments."""
    import_module("distributed")  # This gives several of its loggers a handler each.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            log = logging.getLogger(name)
            log.handlers, log.propagate = [logging.NullHandler()], False


class Cluster:
    """Chooses each unit's worker itself. Dask would crowd units onto the workers that already hold the data."""

    spare = 0

    def __init__(self, address: str, must_connect: bool = False) -> None:
        self.waiting_for = "the cluster to answer"
        self._address = check_address(address)
        _silence_dask()
        self._here = LocalPool()
        self._client: Client | None = None
        self._threads: dict[str, int] = {}
        self._busy: Counter[str] = Counter()
        self._held: dict[tuple[str, str], Future] = {}
        self._sending: dict[str, Lock] = {}
        self._reports: dict[str, Report | None] = {}
        self._topic = f"biopsybench-{uuid4().hex}"
        self._lock, self._closed = Lock(), Event()
        if must_connect and not self._refresh():
            raise InputError(
                f"No Dask scheduler answers at {address}. Check the address, that it runs, and any certificates."
            )
        self._refresher = Thread(target=self._keep_in_touch, daemon=True)
        self._refresher.start()

    def capacity(self) -> int:
        return sum(self._threads.values())

    def run(self, work: Work, watch: Watch) -> Any:
        if "task" in work.unit:  # Its upload is a file on this machine.
            return self._here.run(work, watch)
        with self._lock:
            client, threads = self._client, self._threads
            if client is None or not threads:
                raise WorkerLost("the cluster has no workers")
            worker = min(threads, key=lambda at: (self._busy[at] >= threads[at], (work.job, at) not in self._held))
            self._busy[worker] += 1
        try:
            return self._run_on(client, worker, work, watch)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            with self._lock:
                self._threads = {at: count for at, count in self._threads.items() if at != worker}
                self._held.pop((work.job, worker), None)
            raise WorkerLost("the cluster lost it") from error
        finally:
            with self._lock:
                self._busy[worker] -= 1

    def release(self, job: str) -> None:
        with self._lock:
            self._held = {key: data for key, data in self._held.items() if key[0] != job}

    def close(self) -> None:
        self._closed.set()
        self._refresher.join()
        self._here.close()
        self._disconnect()

    def _run_on(self, client: "Client", worker: str, work: Work, watch: Watch) -> Any:
        key = f"unit-{uuid4().hex}"
        data = self._data_on(client, worker, work, watch)
        details = tuple(work._replace(program=None))  # type: ignore[arg-type]
        self._reports[key] = None
        future = client.submit(run_on_dask_worker, data, details, self._topic, versions(), key=key, workers=[worker])
        ended = Event()
        future.add_done_callback(lambda _: ended.set())
        try:
            while not ended.wait(POLL_SECONDS):
                watch(self._reports[key])
                if worker not in self._threads or client is not self._client:
                    raise ConnectionError
            watch(self._reports[key])
            return _result(future)
        finally:
            del self._reports[key]
            future.release()  # If the unit is still running, its worker sees this and stops it.

    def _data_on(self, client: "Client", worker: str, work: Work, watch: Watch) -> "Future":
        """Send a job's data to a worker once. Dask erases it when the job ends, or this process does."""
        with self._sending.setdefault(worker, Lock()):
            if (data := self._held.get((work.job, worker))) is None:
                watch(Report(waiting_for="the data to reach the cluster"))
                data = client.scatter(work.program(), workers=[worker], hash=False, direct=False, timeout=2)
                with self._lock:
                    watch(Report())  # This raises if the job has ended meanwhile.
                    self._held[work.job, worker] = data
            return data

    def _keep_in_touch(self) -> None:
        while not self._closed.is_set():
            self._refresh()
            self._closed.wait(_REFRESH_SECONDS)

    def _refresh(self) -> bool:
        """Learn which workers there are, and return whether the scheduler answered."""
        from distributed import Client

        try:
            if self._client is None:
                options = {"security": _security(self._address), "set_as_default": False, "direct_to_workers": False}
                self._client = Client(self._address, timeout=_CONNECT_SECONDS, **options)
                self._client.subscribe_topic(self._topic, self._hear)
            threads = self._client.nthreads()
        except Exception:  # Dask raises many kinds for a scheduler that has gone.
            self._disconnect()
            self.waiting_for = f"the cluster at {self._address}, which does not answer"
            return False
        with self._lock:
            self._threads = {at: count for at, count in threads.items() if is_private(at)}
        lacking = "cluster workers that use TLS" if threads else "a worker to join the cluster"
        self.waiting_for = "" if self._threads else lacking
        return True

    def _disconnect(self) -> None:
        with self._lock:
            client, self._client, self._threads, self._held = self._client, None, {}, {}
        if client:
            with suppress(OSError):
                client.close(timeout=1)

    def _hear(self, event: tuple[float, dict[str, Any]]) -> None:
        _, message = event
        if message["key"] in self._reports:
            self._reports[message["key"]] = Report(*message["report"])


def _result(future: "Future") -> Any:
    from distributed import KilledWorker

    try:
        answer = future.result(timeout=60)
    except KilledWorker:
        raise ConnectionError from None
    except (CancelledError, OSError):
        raise
    except Exception as error:
        raise UnitFailed(
            f"The cluster could not run it ({type(error).__name__}: {error}). "
            "Install the same version of biopsybench for the scheduler and every worker."
        ) from None
    if isinstance(answer, Exception):
        raise answer
    return answer
