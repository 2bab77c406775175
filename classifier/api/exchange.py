"""Comparing and exporting labels."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from classifier.api.common import confusion_table
from classifier.workflows import comparing, exporting
from labeler.api.frames import categories, timestamps
from labeler.api.problems import warn_of
from labeler.errors import LabelerError
from labeler.exchange.agreement import Level
from labeler.exchange.label_kinds import ALL_LABELS
from labeler.progress import Progress, no_progress
from labeler.project.project import Project, is_project
from labeler.selection.arguments import PathLike, Time, checked_probe, path_of, span


def _joined(values: Collection[object]) -> str:
    """As a command takes them. Text is passed on as it is."""
    return values if isinstance(values, str) else ",".join(map(str, values))


@dataclass(frozen=True, eq=False)
class Agreement:
    """What `compare` finds, on the times that both tracks label.

    Attributes
    ----------
    share : float
        The fraction of samples on which the tracks agree, from 0 to 1.
    kappa : float
        Cohen's kappa; NaN if both tracks are all of one class.
    simulated : bool
        Whether the labels are of simulated data.
    confusion : pandas.DataFrame
        (classes, classes) counts of samples. Rows are the first track, columns the second.
    disagreements : pandas.DataFrame
        Intervals with the second track's label, as `labeler.write_labels` takes them.
    """

    share: float
    kappa: float
    simulated: bool
    confusion: pd.DataFrame = field(repr=False)
    disagreements: pd.DataFrame = field(repr=False)


def compare(
    source: PathLike,
    track: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    level: Literal["classes", "regions", "coarse"] = "classes",
) -> Agreement:
    """Measure how well two tracks of labels agree.

    Parameters
    ----------
    source : path
        The first track: a project or a label file.
    track : path or str
        The second: a label file, a project, the name of a reference track, or "model".
    start, stop : str, datetime, datetime64 or int, optional
        The range [start, stop), in UTC or as TT2000 nanoseconds. By default, everything.
    probe : {1, 2, 3, 4}, optional
        The spacecraft. It is needed only if there are several.
    level : {"classes", "regions", "coarse"}
        "regions" counts your own classes as their parents. "coarse" also counts IF as SW.

    Returns
    -------
    Agreement
    """
    path = path_of(source)
    if level not in tuple(Level):
        raise LabelerError(f"there is no level {level!r}; choose {', '.join(Level)}")
    with Project(path) if is_project(path) else nullcontext() as project:
        names = comparing.LABELS if project else str(path), str(track)
        times = span(start, stop)
        found = comparing.compare(project, names, checked_probe(probe), *times, Level(level))
    agreement, rows = found.agreement, found.agreement.disagreements
    if not agreement.confusion.any():
        raise LabelerError(f"{source} and {track} label no time in common")
    warn_of(found.problems)
    differing = {edge: timestamps(rows[edge]) for edge in ("start", "stop")}
    exact = {f"{edge}_tt2000": rows[edge] for edge in differing}
    return Agreement(
        agreement.fraction,
        agreement.kappa,
        found.simulated,
        confusion_table(agreement.confusion, agreement.tokens, *names),
        pd.DataFrame({**differing, "label": categories(rows["code"], found.classes), **exact}),
    )


def export(
    project: PathLike,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    format: str | None = None,
    probe: int | None = None,
    labels: str | Collection[str] | None = None,
    crossings: bool = False,
    keep_gaps: bool = False,
    balanced: bool = False,
    split: Sequence[float] = exporting.USUAL_SPLIT,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Write a project's labels or crossings, as the `export` command does.

    Parameters
    ----------
    project : path
        The project's folder. Its window may be open.
    output : path
        A .cdf, .csv, .txt, .xml or .json file; or a folder, with `format="paper"`.
    start, stop : str, datetime, datetime64 or int, optional
        The range [start, stop), in UTC or as TT2000 nanoseconds. By default, everything.
    format : {"istp", "paper", "dataset", "csv", "amda", "votable", "sciqlop"}, optional
        By default, the suffix picks it.
    probe : {1, 2, 3, 4}, optional
        The spacecraft. A CDF holds one; a list holds all by default.
    labels : str or list of str, optional
        Any of "painted", "accepted", "imported" and "checked" (what a person looked at).
        A label of any named kind is written. All by default.
    crossings : bool
        List the crossings, not the intervals.
    keep_gaps : bool
        List intervals whole, across gaps in the data.
    balanced : bool
        Draw a dataset's classes evenly.
    split : three numbers
        The proportions of a dataset's training, validation and test sets.
    seed : int
        For the draw of a balanced dataset.
    overwrite : bool
        Replace an earlier output.
    progress : callable, optional
        Called with the fraction done, from 0 to 1, and a text.

    Returns
    -------
    list of Path
        The files that were written.
    """
    wanted = exporting.Export(
        path_of(output),
        format,
        *span(start, stop),
        probe=checked_probe(probe),
        labels=ALL_LABELS if labels is None else _joined(labels),
        overwrite=overwrite,
        crossings=crossings,
        keep_gaps=keep_gaps,
        balanced=balanced,
        split=exporting.parse_split(_joined(split)),
        seed=seed,
    )
    with Project(path_of(project)) as opened:
        done = exporting.export(opened, wanted, progress)
    warn_of(done.problems)
    return done.files
