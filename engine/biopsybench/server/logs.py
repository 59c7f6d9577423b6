"""A log that says where something failed, and never what the data held."""

import logging
import threading
import warnings
from typing import Any

from biopsybench.errors import where

log = logging.getLogger("biopsybench")


def scrubbed_record(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    if record.exc_info:
        record.exc_text, record.exc_info = where(record.exc_info[1]), None
    if (record.name or "").partition(".")[0] != log.name:
        # Libraries fill their messages with labels and values, so only the place is kept.
        record.msg, record.args = "%s, line %d", (record.name, record.lineno)
    return record


def scrubbed_warning(message: object, category: type[Warning], filename: str, lineno: int, line: object = None) -> str:
    return f"{filename}:{lineno}: {category.__name__}\n"


def start(*, keep_error_text: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    # Uvicorn would list every websocket that opens.
    logging.getLogger("uvicorn.error").setLevel(logging.WARNING)
    if not keep_error_text:
        logging.setLogRecordFactory(scrubbed_record)
        warnings.formatwarning = scrubbed_warning
        threading.excepthook = lambda failure: log.error("A thread failed", exc_info=failure.exc_value)
