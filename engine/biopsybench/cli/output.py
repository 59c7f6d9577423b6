"""Where `--out` points: checked before the work, and written whole or not at all."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from biopsybench.cli.options import say
from biopsybench.errors import InputError
from biopsybench.prose import listing

if TYPE_CHECKING:
    import pandas as pd

# Only some studies have these.
_OPTIONAL = ("birads.csv", "sites.csv", "curves.csv", "groups.csv", "lesion_types.csv", "small_tests.csv")
_RESULTS = ("predictions.csv", "metrics.csv", "pairs.csv", "study.json", *_OPTIONAL)


def check_out(out: Path, *sources: Path, also: tuple[str, ...] = ()) -> None:
    """Refuse a folder that cannot take the results, before any time is spent on them."""
    _keep(sources, *(out / name for name in (*_RESULTS, *also)))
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
    _keep(sources, out)
    check_out(out.parent)


def _keep(sources: tuple[Path, ...], *written: Path) -> None:
    for file in written:
        if file.exists() and any(file.samefile(source) for source in sources):
            raise InputError(f"{file} is being read, and would be overwritten. Give --out another name.")


def write_files(files: dict[str, bytes], out: Path) -> None:
    """Write all the files or none, so that a full disk cannot leave half of one run beside half of another."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as draft:
        for name, content in files.items():
            Path(draft, name).write_bytes(content)
        for name in files:
            Path(draft, name).replace(out / name)


def write_file(content: bytes, out: Path) -> None:
    write_files({out.name: content}, out.parent)


def write_tables(tables: "dict[str, pd.DataFrame]", out: Path) -> None:
    from biopsybench.tables.export import to_csv

    write_files({name: to_csv(table) for name, table in tables.items()}, out)


def replace_results(tables: "dict[str, pd.DataFrame]", out: Path) -> None:
    """Write a study's tables, and remove those of an earlier one, which would pass for its own."""
    write_tables(tables, out)
    for file in (out / name for name in _OPTIONAL if name not in tables):
        if _is_a_result(file):
            file.unlink()
    say(f"Wrote {listing(tables)} in {out}.")


def _is_a_result(file: Path) -> bool:
    """Tell it from a file of the user's own that has the same name."""
    names = file.read_text("utf-8-sig", "replace").partition("\n")[0].split(",") if file.is_file() else []
    return "model" in names and any(name.endswith("_lower") for name in names)
