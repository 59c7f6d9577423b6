"""A real Dask scheduler and worker processes on loopback, with TLS."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, Security

from tests.browser.driving import free_port


class DaskCluster:
    def __init__(self, folder, stack):
        self.address = f"tls://127.0.0.1:{free_port()}"
        self._folder, self._stack = folder, stack
        temporary = Security.temporary()
        (folder / "cert.pem").write_text(temporary.tls_client_cert)
        (folder / "key.pem").write_text(temporary.tls_client_key)
        cert, key = str(folder / "cert.pem"), str(folder / "key.pem")
        self._options = ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key]
        self._options += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        settings = {"ca-file": cert, "client.cert": cert, "client.key": key}
        stack.enter_context(dask.config.set({f"distributed.comm.tls.{name}": to for name, to in settings.items()}))
        self.environment = {
            f"DASK_DISTRIBUTED__COMM__TLS__{name.upper().replace('.', '__').replace('-', '_')}": to
            for name, to in settings.items()
        }

    def start_scheduler(self):
        return self._start("scheduler", "--host", self.address)

    def start_worker(self):
        return self._start("worker", self.address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny")

    def wait_for(self, workers):
        with Client(self.address, security=Security(require_encryption=True), timeout=240) as client:
            client.wait_for_workers(workers, timeout=240)

    def _start(self, role, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", role, *arguments, *self._options],
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)},
            stdout=self._stack.enter_context((self._folder / "dask.log").open("a")),
            stderr=subprocess.STDOUT,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextmanager
def dask_cluster(folder, workers=2):
    with ExitStack() as stack:
        cluster = DaskCluster(folder, stack)
        cluster.scheduler = cluster.start_scheduler()
        cluster.workers = [cluster.start_worker() for _ in range(workers)]
        cluster.wait_for(workers)
        yield cluster
