from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.commands.common import Probe, Start, Stop, finish, progress_bar, time_range
from labeler.errors import LabelerError


def compare(
    source: Annotated[
        Path, typer.Argument(metavar="PROJECT|FILE", help="A project, or a label file.")
    ],
    tracks: Annotated[
        list[str],
        typer.Argument(
            metavar="TRACK",
            help="A label file, another project, a reference track's name, 'labels' or 'model'. "
            "Name two, or one to compare with the labels.",
        ),
    ],
    level: Annotated[
        Literal["classes", "regions", "coarse"],
        typer.Option(help="regions counts own classes as their parents; coarse also IF as SW."),
    ] = "classes",
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
) -> None:
    """Print the confusion matrix and Cohen's kappa of two tracks, and where they differ most."""
    from classifier.workflows import comparing
    from labeler.exchange.agreement import Level
    from labeler.project.project import Project, is_project

    if len(tracks) > 1 + is_project(source):
        raise LabelerError("name a project and one or two tracks, or else two files")
    first, second = [comparing.LABELS if is_project(source) else str(source), *tracks][-2:]
    span = time_range(start, stop)
    with (
        Project(source) if is_project(source) else nullcontext() as project,
        progress_bar() as progress,
    ):
        found = comparing.compare(project, (first, second), probe, *span, Level(level), progress)
    if not found.agreement.confusion.any():
        raise LabelerError(f"{first} and {second} label no time in common")
    kind = " SIMULATED data." if found.simulated else ""
    typer.echo(f"Rows: {first}. Columns: {second}.{kind}")
    sections = found.agreement.table(), found.agreement.summary(), found.longest_disagreements()
    typer.echo("\n\n".join("\n".join(lines) for lines in sections if lines))
    finish(found.problems)
