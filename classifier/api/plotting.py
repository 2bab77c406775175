"""Figures of a range, of days or of crossings."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from classifier.api.common import model_name
from classifier.workflows import plotting
from labeler.api.problems import DataWarning, warn_of
from labeler.errors import LabelerError
from labeler.selection.arguments import Data, PathLike, Time, path_of
from labeler.selection.selection import selected


def plot(
    data: Data,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    per: Literal["range", "day", "crossing"] = "range",
    minutes: float = 5,
    panels: str | Iterable[str] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """As the `plot` command, into a .pdf, .svg or .png file. Returns the files that it wrote.

    `panels` names them from the top, as in ``["field", "ions", "density"]``.
    """
    if per not in ("range", "day", "crossing") or minutes <= 0:
        raise LabelerError("per= is one of range, day, crossing, and minutes= is positive")
    with selected(data, start, stop, probe) as chosen:
        done = plotting.plot(
            chosen, path_of(output), model_name(model), per, minutes, overwrite, panels
        )
    for sentence in done.left_out:
        warnings.warn(sentence, DataWarning, stacklevel=2)
    warn_of(done.problems)
    return done.files
