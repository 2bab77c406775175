"""The name and affiliation that a person's labels, notes and files carry."""

import getpass
import json
from contextlib import suppress
from pathlib import Path
from typing import Final

from labeler import folders
from labeler.errors import LabelerError
from labeler.output import atomic_output

LONGEST: Final = 200


def login_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # Containers run under user ids that have no name.
        return "unknown"


def _file() -> Path:
    return folders.settings() / "author.json"


def _stored(key: str) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(_file().read_bytes())[key])
    return ""


def author_name() -> str:
    """The name that was set, or else the login name."""
    return _stored("name") or login_name()


def affiliation() -> str:
    """Empty unless one was set."""
    return _stored("affiliation")


def set_author(name: str | None = None, affiliation: str | None = None) -> None:
    """Set the name and affiliation that your new labels, notes and exports carry.

    They are kept with your settings, for all projects. Earlier labels keep their author.

    Parameters
    ----------
    name : str, optional
        An empty text goes back to the login name. By default it stays as it is.
    affiliation : str, optional
        Such as your institute. By default it stays as it is.
    """
    given = {"name": name, "affiliation": affiliation}
    texts = {
        key: _stored(key) if text is None else " ".join(text.split()) for key, text in given.items()
    }
    for key, text in texts.items():
        if len(text) > LONGEST or not text.isprintable():
            raise LabelerError(f"the {key} must be plain text of at most {LONGEST} characters")
    with atomic_output(_file()) as scratch:
        scratch.write_text(json.dumps(texts), "utf-8")
