"""Comparing and exporting labels."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from classifier.api.common import confusion_table, no_progress
from classifier.workflows import comparing, exporting
from labeler.api.frames import categories, timestamps
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.errors import LabelerError
from labeler.exchange.agreement import Level
from labeler.exchange.table import STORED_ORIGINS
from labeler.project.project import Project, is_project
from labeler.selection.arguments import PathLike, Time, checked_probe, path_of, span


def _joined(values: Collection[object]) -> str:
    """As a command takes them. Text is passed on as it is."""
    return values if isinstance(values, str) else ",".join(map(str, values))


@dataclass(frozen=True, eq=False)
class Agreement:
    """What `compare` finds, on the times that both tracks label."""

    share: float
    kappa: float
    simulated: bool
    confusion: pd.DataFrame = field(repr=False)
    disagreements: pd.DataFrame = field(repr=False)
    """Intervals with the second track's label, as `labeler.write_labels` takes them."""


def compare(
    source: PathLike,
    track: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    level: Literal["classes", "regions", "coarse"] = "classes",
) -> Agreement:
    """A project's labels or a label file, against a file, a reference track's name, or `model`."""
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
        agreement.share,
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
    labels: Collection[Literal["painted", "accepted", "imported"]] | None = None,
    crossings: bool = False,
    keep_gaps: bool = False,
    balanced: bool = False,
    split: Sequence[float] = exporting.USUAL_SPLIT,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """As the `export` command. Returns the files that it wrote."""
    wanted = exporting.Export(
        path_of(output),
        format,
        *span(start, stop),
        probe=checked_probe(probe),
        origins=STORED_ORIGINS if labels is None else exporting.parse_origins(_joined(labels)),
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
