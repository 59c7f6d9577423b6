"""A folder or zip of images, read one file at a time. An archive is never unpacked to disk."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from biopsybench.errors import InputError

MAX_FILES = 50_000
MAX_FILE_BYTES = 256 * 2**20
MAX_ARCHIVE_BYTES = 8 * 2**30


class Source:
    """Finds a file by the name that a labels table gives it. Only files listed at the start can be read."""

    def __init__(self, sizes: dict[str, int], opener: Callable[[str], IO[bytes]]) -> None:
        if len(sizes) > MAX_FILES:
            raise InputError(f"There are over {MAX_FILES:,} files, which is the limit. Give only the labelled images.")
        self.sizes = {name: size for name, size in sizes.items() if not _is_clutter(name)}
        self._opener = opener
        self._by_ending: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for name in self.sizes:
            *folders, last = _parts(name)
            for start in range(len(folders) + 1):
                for ending in (last, PurePosixPath(last).stem):
                    self._by_ending[(*folders[start:], ending)].add(name)

    def find(self, label: str) -> str:
        """Return the one file that a label means, whatever its case, slashes, enclosing folders or extension."""
        if label in self.sizes:
            return label
        matches = sorted(self._by_ending.get(_parts(label), ()))
        if len(matches) > 1:
            # An archive often wraps everything in one folder, so the label is nearest to the shallowest file.
            depth = min(len(_parts(name)) for name in matches)
            matches = [name for name in matches if len(_parts(name)) == depth]
        if not matches:
            raise InputError("there is no such image")
        if len(matches) > 1:
            raise InputError(f"it could mean {matches[0]} or {matches[1]}; give its folder and extension")
        return matches[0]

    def read(self, name: str) -> bytes:
        if self.sizes[name] > MAX_FILE_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        try:
            with self._opener(name) as file:
                # Asking for the declared size stops a member that lies about it from inflating in memory.
                return file.read(self.sizes[name])
        except (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error):
            raise InputError("it cannot be read; copy it again") from None


@contextmanager
def open_source(place: Path | IO[bytes]) -> Iterator[Source]:
    if isinstance(place, Path) and place.is_dir():
        files = islice((path for path in place.rglob("*") if path.is_file()), MAX_FILES + 1)
        sizes = {path.relative_to(place).as_posix(): path.stat().st_size for path in files}
        yield Source(sizes, lambda name: (place / name).open("rb"))
        return
    try:
        archive = zipfile.ZipFile(place)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        raise InputError(
            "The images are neither a folder nor a whole zip file. Check the name, or zip them again."
        ) from None
    with archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        _check_members(members)
        yield Source({member.filename: member.file_size for member in members}, archive.open)


def pack(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return a zip of named files. Images are compressed already."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files:
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"The zip would unpack to more than the limit of {MAX_ARCHIVE_BYTES // 2**30} GB. "
            "Unpack it yourself and give the folder to `biopsybench regions`."
        )
    # Python cannot bound the memory that the other compression methods take.
    plain = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.flag_bits & 1 or member.compress_type not in plain for member in members):
        raise InputError("The zip has a password or unusual compression. Zip the images again with standard settings.")


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name.strip().replace("\\", "/")).casefold()).parts


def _is_clutter(name: str) -> bool:
    parts = _parts(name)
    return not parts or "__macosx" in parts or parts[-1].startswith(".") or parts[-1] == "thumbs.db"
