"""Writing files so that a half-written one never looks whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labeler.data_names import DATA_NAME
from labeler.errors import LabelerError, option
from labeler.scratch import clear_abandoned, scratch_folder

_cleared: set[Path] = set()


class WriteError(LabelerError):
    """A file could not be written. What was at its path is untouched."""


def check_output(path: Path, overwrite: bool) -> None:
    """Refuse a result that cannot be written, before any long work is done for it."""
    # Under a new version's name, it would hide a data file without replacing it.
    if DATA_NAME.fullmatch(path.name) or DATA_NAME.fullmatch(Path(os.path.realpath(path)).name):
        raise LabelerError(f"{path} is named like an MMS data file; choose another name")
    check_folder(path.parent)
    _check_free(path, overwrite)


def check_folder(folder: Path) -> None:
    if cause := why_unwritable(folder):
        raise WriteError(f"nothing can be written in {folder}: {cause}")


def why_unwritable(folder: Path) -> str:
    """Empty if files can be made in the folder, which need not exist yet."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)), folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return "" if os.access(nearest, os.W_OK) else f"{nearest} is read-only"


def _check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise LabelerError(f"{path} is a folder; name a file to write")
    if path.exists() and not path.is_file():
        raise LabelerError(f"{path} is a device or a pipe; name a file to write")
    if path.exists() and not overwrite:
        raise LabelerError(
            f"{path} exists already; choose another name, or pass {option('overwrite', True)}"
        )


@contextmanager
def atomic_output(path: Path, *, overwrite: bool = True, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path, and move the file written there to `path` if all went well.

    The scratch file keeps the suffix, in lower case, because cdflib and Keras insist on theirs.
    """
    try:
        _check_free(path, overwrite)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Files that need not last come in thousands, so their folder is listed only once.
        if durable or path.parent not in _cleared:
            _cleared.add(path.parent)
            clear_abandoned(path.parent)
        with scratch_folder(path.parent) as folder:
            scratch = folder / ("partial" + path.suffix.lower())
            yield scratch
            if durable:
                with scratch.open("rb+") as written:
                    os.fsync(written.fileno())
            scratch.replace(path)
    except OSError as error:
        cause = why_unwritable(path.parent) or error.strerror or error
        raise WriteError(f"{path} could not be written: {cause}") from error
