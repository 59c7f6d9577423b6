import logging
import os
import socket

import pytest

from biopsybench.server import logs


@pytest.mark.parametrize(
    ("environment", "options", "cause"),
    [
        ({}, ["--public-url", "lab.test"], "should look like https://"),
        ({"BIOPSYBENCH_SIGN_IN_HOURS": "0"}, [], "BIOPSYBENCH_SIGN_IN_HOURS"),
        ({"BIOPSYBENCH_OIDC_ISSUER": "https://login.test"}, [], "needs all of"),
        ({}, [], "Choose another --host or --port"),
    ],
)
def test_a_wrong_set_up_is_explained_before_anything_starts(run_cli, monkeypatch, environment, options, cause):
    monkeypatch.setattr("os.environ", os.environ | environment)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = run_cli("serve", "--port", taken.getsockname()[1], *options)
    assert finished.returncode == 2
    assert cause in finished.stderr


def test_the_log_says_where_and_never_what(caplog):
    cell = "".join(reversed("llec s'tneitap a"))
    logging.setLogRecordFactory(logs.scrubbed_record)
    try:
        try:
            float(cell)
        except ValueError as error:
            raise KeyError(cell) from error
    except KeyError:
        logging.getLogger("a.library").exception("Cannot use %s", cell)
        logging.getLogger("biopsybench.somewhere").exception("A download failed")
    finally:
        logging.setLogRecordFactory(logging.LogRecord)
    assert cell not in caplog.text + logs.scrubbed_warning(cell, UserWarning, "a.py", 1)
    assert all(part in caplog.text for part in ["a.library", "A download failed", "ValueError", "float(cell)"])
