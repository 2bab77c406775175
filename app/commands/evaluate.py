import json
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
from labeler.errors import LabelerError


def evaluate(
    paths: DataPaths = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Any file that import takes. By default the project's labels."
        ),
    ] = None,
    model: ModelName = None,
    by_month: Annotated[bool, typer.Option("--by-month", help="Add a line a month.")] = False,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="Write the figures to a .json file too."
        ),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a model against labels, leaving out whatever it was trained on."""
    from classifier.evaluation import evaluation, report
    from labeler.output import atomic_output, check_output
    from labeler.selection.selection import selected

    if output:
        if output.suffix.lower() != ".json":
            raise LabelerError(f"{output}: name a .json file")
        if labels and output.resolve() == labels.resolve():
            raise LabelerError(f"{output} holds the labels; choose another name")
        check_output(output, overwrite)
    with selected(paths or None, start, stop, probe) as chosen, progress_bar() as progress:
        result = evaluation.evaluate_selection(chosen, labels, model, progress)
    typer.echo(report.as_text(result))
    if not len(result.scores):
        raise LabelerError("a score needs labels on other days, or another model")
    if by_month:
        typer.echo("\n" + report.months_as_text(result))
    if output:
        months = {month: report.as_data(part) for month, part in result.by_month().items()}
        with atomic_output(output, overwrite=overwrite) as scratch:
            scratch.write_text(json.dumps(report.as_data(result) | {"months": months}, indent=1))
    finish(result.problems)
