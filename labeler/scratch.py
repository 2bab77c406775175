"""Hidden folders for files that are being written, and clearing those of killed processes."""

import hashlib
import secrets
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".partial-"
_LOCK = ".lock"
_LOCKED = ".locked-on-"
_LOCKED_HERE = _LOCKED + hashlib.sha256(socket.gethostname().encode()).hexdigest()[:12]
"""A cluster's disks may show a lock only on the machine that took it."""
_HOUR = 3600

_in_use: set[str] = set()
"""On a network disk, a process's lock does not stop that process itself."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new folder in `parent`, and remove it afterwards.

    On Windows, a file that is moved out of a TemporaryDirectory stays private to its owner.
    """
    folder = parent / (_PREFIX + secrets.token_hex(6))
    with ExitStack() as stack:
        _in_use.add(folder.name)
        stack.callback(_in_use.discard, folder.name)
        folder.mkdir()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # Not every disk has locks.
            stack.enter_context(FileLock(folder / _LOCK, timeout=0, thread_local=False))
            (folder / _LOCKED_HERE).touch()
        yield folder


def clear_abandoned(parent: Path) -> None:
    """Remove the scratch folders whose process has died."""
    with suppress(OSError):
        for folder in list(parent.glob(_PREFIX + "*")):
            with suppress(OSError):  # Among them Timeout, which says that the lock is held.
                if folder.name not in _in_use and _is_abandoned(folder):
                    shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    if (folder / _LOCKED_HERE).exists():
        with FileLock(folder / _LOCK, timeout=0):
            return True
    contents = list(folder.iterdir())
    locked_elsewhere = any(path.name.startswith(_LOCKED) for path in contents)
    last_change = max(path.stat().st_mtime for path in contents or [folder])
    return time.time() - last_change > (24 * _HOUR if locked_elsewhere else _HOUR)
