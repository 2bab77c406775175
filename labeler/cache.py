"""The disposable store of arrays that are slow to get from the data files.

An entry is a line with the checksum and the JSON of its table of contents, and then the bytes of
each array. Unlike `.npz`, which takes ten times as long to open, thousands open in a blink.
"""

import atexit
import hashlib
import json
import os
import re
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import Any, Final

import numpy as np
from deflate import crc32

from labeler import folders
from labeler.arrays import Array
from labeler.errors import LabelerError
from labeler.output import atomic_output, why_unwritable
from labeler.scratch import clear_abandoned

VERSION: Final = 5
"""Raise this when what is stored under a key changes."""
_LIMIT_VARIABLE: Final = "MMS_LABELER_CACHE_GB"
_SPARE_VARIABLE: Final = "MMS_LABELER_SPARE_CACHE"
"""Tells child processes of the folder that stands in for a read-only cache."""
_CHOOSING: Final = threading.Lock()
_OWN_FILES: Final = "*/" + "[0-9a-f]" * 32 + ".*"
"""MMS_LABELER_HOME may be a folder that has a `cache` with other things in it."""

_room = 0
"""The bytes that this process may write before it looks at the cache's size again."""


def _folder() -> Path:
    with _CHOOSING:
        return _writable(folders.cache())


@lru_cache(maxsize=1)
def _writable(usual: Path) -> Path:
    """Compute nodes often have a read-only home. A temporary cache then serves this one run."""
    if not why_unwritable(usual):
        return usual
    if _SPARE_VARIABLE not in os.environ:
        os.environ[_SPARE_VARIABLE] = spare = tempfile.mkdtemp(prefix="mms-labeler-")
        atexit.register(shutil.rmtree, spare, ignore_errors=True)
    return Path(os.environ[_SPARE_VARIABLE])


def entry(kind: str, *identity: str, suffix: str = ".arrays") -> Path:
    """The cache file for something that depends on exactly these identities."""
    key = hashlib.sha256(repr((VERSION, identity)).encode()).hexdigest()[:32]
    return _folder() / kind / (key + suffix)


def digest(array: Array) -> str:
    """The identity of an array's values."""
    return hashlib.sha256(_bytes_of(np.ascontiguousarray(array))).hexdigest()


def save(path: Path, arrays: Mapping[str, Any]) -> None:
    values = {name: np.asarray(each, order="C") for name, each in arrays.items()}
    contents, offset = {}, 0
    for name, array in values.items():
        contents[name] = array.dtype.str, array.shape, offset, crc32(_bytes_of(array))
        offset += array.nbytes
    header = json.dumps(contents).encode() + b"\n"
    with writing(path) as scratch, scratch.open("wb") as stream:
        stream.write(b"%d %s" % (crc32(header), header))
        stream.writelines(map(_bytes_of, values.values()))


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for an entry, and keep the cache within its limit."""
    global _room
    with atomic_output(path, durable=False) as scratch:
        yield scratch
        _room -= scratch.stat().st_size
        if _room < 0:
            # Listing the cache is slow, so it is trimmed with room to spare for a while.
            _room = limit() // 20
            trim(limit() - _room)


def limit() -> int:
    """In bytes."""
    text = os.environ.get(_LIMIT_VARIABLE) or "10"
    if not re.fullmatch(r"\d+(\.\d+)?", text):
        raise LabelerError(f"{_LIMIT_VARIABLE} is '{text}'; it must be a number, such as 2.5")
    return round(float(text) * 1e9)


def _entries() -> Iterator[tuple[Path, os.stat_result]]:
    for path in _folder().glob(_OWN_FILES):
        with suppress(OSError):
            yield path, path.stat()


def sizes() -> dict[str, int]:
    """The bytes of each kind of entry."""
    totals: Counter[str] = Counter()
    for path, status in _entries():
        totals[path.relative_to(_folder()).parts[0]] += status.st_size
    return dict(sorted(totals.items()))


def trim(size: int) -> None:
    """Drop entries until the rest fit, those used longest ago first.

    Single field vectors go before all else: they are most of the bytes, and quick to read again.
    """
    for kind in _folder().glob("*/"):
        clear_abandoned(kind)
    entries = sorted(_entries(), key=lambda each: (each[0].suffix != ".npy", each[1].st_mtime))
    excess = sum(status.st_size for _, status in entries) - size
    for path, status in entries:
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
            excess -= status.st_size


def keep(path: Path) -> bool:
    """Count an entry as just used, so that it is among the last to be dropped. Is it there?"""
    try:
        os.utime(path)
    except OSError:
        return path.exists()
    return True


def load(path: Path, wanted: type | Iterable[str] | None = None) -> dict[str, Array] | None:
    """The stored arrays: all, those named, or those of a dataclass's fields.

    Only these are read and checked. A damaged entry is dropped, and gives None.
    """
    names = [each.name for each in fields(wanted)] if isinstance(wanted, type) else wanted
    try:
        with path.open("rb") as stream:
            checksum, header = stream.readline().split(b" ", 1)
            _check(header, int(checksum))
            contents, start = json.loads(header), stream.tell()
            found = {name: _read(stream, start, *contents[name]) for name in names or contents}
    except FileNotFoundError:
        return None
    except OSError, ValueError, KeyError:
        with suppress(OSError):
            path.unlink()
        return None
    keep(path)
    return found


def _read(
    stream: BufferedReader, start: int, dtype: str, shape: list[int], offset: int, checksum: int
) -> Array:
    array = np.empty(shape, dtype)
    content = _bytes_of(array)
    stream.seek(start + offset)
    _check(content[: stream.readinto(content)], checksum)
    return array


def _check(content: bytes | memoryview, checksum: int) -> None:
    if crc32(content) != checksum:
        raise ValueError("the checksum differs")
