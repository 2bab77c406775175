"""From the times, paths and spacecraft that a person gives to what the package takes."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.files import default_roots
from labeler.errors import LabelerError

Time = str | date | np.datetime64 | int | np.integer
"""Text, a datetime or a datetime64, in UTC unless it has a zone; or TT2000 nanoseconds."""
PathLike = str | os.PathLike[str]
Data = PathLike | Sequence[PathLike] | None
"""A project, or MMS files and folders. None is pyspedas's data folder."""

_MISSION: Final = range(utc.parse("2010-01-01"), utc.parse("2040-01-01"))
"""Integers outside it are years, or seconds or nanoseconds since 1970, and not TT2000."""


def times_of(times: Time | Iterable[Time]) -> list[int]:
    """One time or several, as TT2000."""
    return [tt2000(each) for each in np.ravel(np.array(times, object))]


def tt2000(time: Time) -> int:
    if isinstance(time, datetime) and time.tzinfo:
        time = time.astimezone(UTC)
    if isinstance(time, date):
        return utc.parse(time.isoformat())
    if isinstance(time, str):
        return utc.parse(time)
    value = np.asarray(time)
    if value.ndim == 0 and value.dtype.kind == "M":
        return utc.parse(str(np.datetime_as_string(value, "auto" if np.isnat(value) else "ns")))
    if value.ndim == 0 and value.dtype.kind in "iu" and int(value) in _MISSION:
        return int(value)
    raise LabelerError(
        f"{time!r:.60} is not a time; give text, a datetime, a datetime64 or a TT2000 integer"
    )


def span(start: Time | None, stop: Time | None) -> tuple[int, int]:
    first = utc.EARLIEST if start is None else tt2000(start)
    last = utc.LATEST if stop is None else tt2000(stop)
    if last <= first:
        raise LabelerError(f"the stop, {stop}, is not after the start, {start}")
    return first, last


def path_of(place: PathLike) -> Path:
    return Path(place).expanduser()


def paths_of(data: Data) -> list[Path]:
    if data is None:
        return default_roots()
    return [path_of(each) for each in ([data] if isinstance(data, str | os.PathLike) else data)]


def existing(paths: list[Path]) -> list[Path]:
    if absent := [path for path in paths if not path.exists()]:
        raise LabelerError(f"{absent[0]}: there is no such file or folder")
    return paths


def checked_probe(probe: int | None) -> int | None:
    if probe not in (None, 1, 2, 3, 4):
        raise LabelerError(f"{probe!r} is not a spacecraft; give 1, 2, 3 or 4")
    return None if probe is None else int(probe)
