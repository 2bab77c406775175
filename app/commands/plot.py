from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import (
    DataPaths,
    ModelName,
    Overwrite,
    Probe,
    Start,
    Stop,
    finish,
    progress_bar,
)


class Per(StrEnum):
    RANGE = "range"
    DAY = "day"
    CROSSING = "crossing"


def plot(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A .pdf, .svg or .png file.")
    ],
    paths: DataPaths = None,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    per: Annotated[
        Per,
        typer.Option(case_sensitive=False, help="One page for the range, or for each of these."),
    ] = Per.RANGE,
    minutes: Annotated[
        float, typer.Option(min=0.1, max=720, help="Before and after each crossing.")
    ] = 5,
    panels: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="From top to bottom, with commas between: field, ions, fluctuation, cone, clock,"
            " density, speed, velocity, temperature, beta, probabilities, network, labels.",
            show_default="those that a new window shows",
        ),
    ] = None,
    model: ModelName = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw the timeline's panels and the crossings, as a figure for print."""
    from classifier.workflows import plotting
    from labeler.selection.selection import selected
    from labeler.words import counted

    with selected(paths or None, start, stop, probe) as chosen, progress_bar() as progress:
        done = plotting.plot(chosen, output, model, per, minutes, overwrite, panels, progress)
    first, last = done.files[0], done.files[-1]
    where = first if first == last else f"{first} ... {last.name}"
    kind = " of simulated data" if done.simulated else ""
    typer.echo(f"Wrote {counted(done.pages, 'page')}{kind} to {where}.")
    for sentence in done.left_out:
        typer.echo(sentence, err=True)
    finish(done.problems)
