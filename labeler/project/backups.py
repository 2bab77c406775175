"""Rolling copies of a project's file, and going back to one."""

import os
import time
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import Path
from typing import Final

from labeler.errors import LabelerError
from labeler.output import atomic_output
from labeler.project import lock
from labeler.project.database import Database, StorageError

LATEST_KEPT: Final = 8
DAYS_KEPT: Final = 14
"""Beyond the latest, the last backup is kept of each of this many days of work."""
_ROOM_IN_COPIES: Final = 3
_LEAST_ROOM: Final = 8_000_000
"""Backups take at most three times the project's size, or this many bytes if that is more."""


def backups_of(file: Path) -> list[Path]:
    """The newest first. Their names are UTC times."""
    return sorted(file.parent.glob("backups/????-??-??T??????.sqlite"), reverse=True)


def back_up(file: Path) -> Path | None:
    """Copy the file if it has changed. A damaged one is refused, so it never ousts a good copy."""
    changed_at, older = file.stat().st_mtime_ns if file.exists() else 0, backups_of(file)
    if not changed_at or (older and older[0].stat().st_mtime_ns == changed_at):
        return None
    path = file.parent / "backups" / f"{_now()}.sqlite"
    with closing(Database(file)) as database:
        content = database.checked_copy()
    with atomic_output(path) as scratch:
        scratch.write_bytes(content)
        os.utime(scratch, ns=(changed_at, changed_at))
    for backup in _surplus(backups_of(file), max(_ROOM_IN_COPIES * len(content), _LEAST_ROOM)):
        backup.unlink(missing_ok=True)
    return path


def _surplus(every: list[Path], room: int) -> list[Path]:
    """Those to delete. Where room is short, the last of each day go before today's others."""
    last_of_day = list({backup.name[:10]: backup for backup in reversed(every)}.values())[::-1]
    wanted = list(dict.fromkeys([*last_of_day[:DAYS_KEPT], *every[:LATEST_KEPT]]))
    sizes = accumulate(backup.stat().st_size for backup in wanted)
    kept = {backup for backup, size in zip(wanted, sizes, strict=True) if size <= room}
    return [backup for backup in every if backup not in kept]


def keep_before_upgrade(database: Database) -> None:
    """Copy a file of an earlier format to a name that never rolls away."""
    path = database.path.parent / "backups" / f"format-{database.version}-{_now()}.sqlite"
    with atomic_output(path) as scratch:
        scratch.write_bytes(database.checked_copy())


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H%M%S", time.gmtime())


def made_at(backup: Path) -> str:
    day, clock = backup.stem.split("T")
    return f"{day} {clock[:2]}:{clock[2:4]}:{clock[4:]} UTC"


def _content(backup: Path) -> bytes:
    if not backup.is_file():
        raise LabelerError(f"{backup}: there is no such backup")
    with closing(Database(backup)) as database:
        return database.checked_copy()


def newest_sound(file: Path) -> Path | None:
    for backup in backups_of(file):
        with suppress(StorageError):
            _content(backup)
            return backup
    return None


def restore(file: Path, backup: Path) -> Path | None:
    """Put a backup in the file's place. Returns where the file that was there now is."""
    content = _content(backup)
    aside = file.with_name(f"replaced-{_now()}.sqlite")
    held = lock.hold(file.parent)
    try:
        while aside.exists():
            aside = aside.with_stem(aside.stem + "+")
        with atomic_output(file) as scratch:
            scratch.write_bytes(content)
            # A journal left beside the restored file would be played into it.
            for suffix in ("-journal", ""):
                with suppress(FileNotFoundError):
                    file.with_name(file.name + suffix).rename(f"{aside}{suffix}")
    finally:
        held.release()
    return aside if aside.exists() else None
