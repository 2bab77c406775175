"""Errors that are shown to people as they are, with no traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_on_command_line = False


class LabelerError(Exception):
    """Something a person can understand and mend. The message names the file and the cause."""


@dataclass(frozen=True)
class Problem:
    """A file that could not be used in full, and why."""

    path: Path
    cause: str

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def listed(problems: Iterable[Problem]) -> str:
    """For the end of a message: each problem once, on an indented line."""
    return "".join(f"\n  {problem}" for problem in dict.fromkeys(problems))


def option(name: str, value: str | bool = False) -> str:
    """An option as its user would type it: in a command, or else in Python. True is a switch."""
    if _on_command_line:
        return f"--{name} {value}" if isinstance(value, str) else f"--{name}"
    name = name.replace("-", "_")
    return f"{name}={value!r}" if value else f"{name}="


@contextmanager
def command_line() -> Iterator[None]:
    """Within this, messages name the options of commands."""
    global _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = False
