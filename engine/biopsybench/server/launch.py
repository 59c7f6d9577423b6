"""Check the set-up, then become `streamlit run app.py`."""

import os
import runpy
import socket
import sys
from urllib.parse import urlsplit

from biopsybench import paths
from biopsybench.errors import InputError
from biopsybench.server.settings import Settings, variable
from biopsybench.store.store import Store


def launch(host: str, port: int, **options: object) -> None:
    os.environ.update({variable(name): str(value) for name, value in options.items() if value is not None})
    settings = Settings.from_environment()
    if settings.cluster:
        from biopsybench.jobs.cluster import check_address

        check_address(settings.cluster)
    _check_port(host, port)
    Store(paths.home())
    sys.argv = [
        *("streamlit", "run", str(paths.APP_ROOT / "app.py")),
        f"--server.address={host}",
        f"--server.port={port}",
        f"--server.baseUrlPath={urlsplit(settings.public_url).path}",
    ]
    # In this process, because a second interpreter would repeat the imports above before the first page.
    runpy.run_module("streamlit", run_name="__main__")


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise InputError(f"Cannot listen on {host} port {port}: {reason}. Choose another --host or --port.") from None
