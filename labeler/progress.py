"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done, from 0 to 1, and a few words on the present step."""


def no_progress(fraction: float, step: str) -> None:
    """The `Progress` of a caller who does not want any."""
