"""How large a table may be. Each limit is checked before the work that it guards."""

from biopsybench.errors import InputError

MB = 10**6
# The same as maxUploadSize in .streamlit/config.toml. It admits a file that Windows shows as 200 MB.
MAX_BYTES = 210 * MB
MAX_UNPACKED_BYTES = 1000 * MB
MAX_WORKBOOK_MEMORY = 2000 * MB
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 110_000_000
MAX_LEVELS = 1_000

_REMEDY = "Keep only the rows and columns that the study needs."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // MB} MB. {_REMEDY}")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size // MB:,} MB, and the limit is {MAX_UNPACKED_BYTES // MB:,} MB. {_REMEDY}"
        )


def check_shape(rows: int, columns: int) -> None:
    sizes = {"rows": (rows, MAX_ROWS), "columns": (columns, MAX_COLUMNS), "cells": (rows * columns, MAX_CELLS)}
    for what, (count, limit) in sizes.items():
        if count > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {what}. {_REMEDY}")
