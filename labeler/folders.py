"""Where the program keeps its own files."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_DIRS = PlatformDirs("mms-labeler", appauthor=False)
_USUAL_CACHE = _DIRS.user_cache_path
"""Looked up once, as it is needed for each of thousands of entries."""


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get("MMS_LABELER_HOME")
    return Path(home, name) if home else usual


def cache() -> Path:
    """Disposable: everything in it can be rebuilt."""
    return _folder("cache", _USUAL_CACHE)


def data() -> Path:
    """The default projects and the demo."""
    return _folder("data", _DIRS.user_data_path)


def settings() -> Path:
    return _folder("settings", _DIRS.user_config_path)


def logs() -> Path:
    return _folder("logs", _DIRS.user_log_path)
