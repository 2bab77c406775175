from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import (
    Overwrite,
    Probe,
    ProjectPath,
    Start,
    Stop,
    finish,
    progress_bar,
    time_range,
)


def export(
    folder: ProjectPath,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .cdf (ISTP labels), .csv, .txt (AMDA), .xml (VOTable) or .json (SciQLop) "
            "file; or a folder, for --format paper.",
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="istp, paper, dataset, csv, amda, votable or sciqlop. "
            "By default, the suffix decides.",
        ),
    ] = None,
    labels: Annotated[
        str,
        typer.Option(
            metavar="KINDS",
            help="Any of painted, accepted, imported and checked (what a person looked at), "
            "with commas between.",
        ),
    ] = "painted,accepted,imported",
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    crossings: Annotated[
        bool, typer.Option("--crossings", help="List the crossings, not the intervals.")
    ] = False,
    keep_gaps: Annotated[
        bool, typer.Option("--keep-gaps", help="Do not cut intervals at gaps in the data.")
    ] = False,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="A dataset with equal numbers of each class.")
    ] = False,
    split: Annotated[
        str, typer.Option(metavar="A/B/C", help="A dataset's training, validation and test parts.")
    ] = "70/15/15",
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Decides which samples --balanced draws.")
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write a project's labels as a CDF, a dataset or a list. The window may be open."""
    from classifier.workflows import exporting
    from labeler.project.project import Project

    wanted = exporting.Export(
        output,
        format,
        *time_range(start, stop),
        probe,
        labels,
        overwrite,
        crossings,
        keep_gaps,
        balanced,
        exporting.parse_split(split),
        seed,
    )
    with Project(folder) as project, progress_bar() as progress:
        done = exporting.export(project, wanted, progress)
    typer.echo("\n".join(done.lines))
    finish(done.problems)
