"""Where `--out` points: checked before the work, and written whole or not at all."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def check_out(out: Path) -> None:
    """Refuse a folder that cannot take the results, before any time is spent on them."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so the results cannot go in {out}. Give --out a folder.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Nothing can be written in {nearest}: {error.strerror}. Give --out another folder.") from None


def check_out_file(out: Path, *sources: Path) -> None:
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is a folder or a device. Give --out the name of a file.")
    if out.exists() and any(out.samefile(source) for source in sources):
        raise InputError(f"{out} is being read, and would be overwritten. Give --out another name.")
    check_out(out.parent)


def write_file(content: bytes, out: Path) -> None:
    """Replace the file whole or not at all."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as draft:
        Path(draft, out.name).write_bytes(content)
        Path(draft, out.name).replace(out)


def write_tables(tables: "dict[str, pd.DataFrame]", out: Path) -> None:
    """Write all the files or none, so that a full disk cannot leave half of one run beside half of another."""
    from biopsybench.tables.export import to_csv

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as draft:
        for name, table in tables.items():
            Path(draft, name).write_bytes(to_csv(table))
        for name in tables:
            Path(draft, name).replace(out / name)
