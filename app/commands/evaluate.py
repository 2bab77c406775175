import json
from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import (
    DataPaths,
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
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE",
            help="By default the project's choice, or auto. Give it twice to score two models "
            "side by side, on the same samples.",
        ),
    ] = None,
    reserved: Annotated[
        bool, typer.Option("--reserved", help="Only the days that are reserved for testing.")
    ] = False,
    by_month: Annotated[
        bool, typer.Option("--by-month", help="Add a line for each month.")
    ] = False,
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
    """Score a model against independent labels, on days that it was not trained on."""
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
        results = evaluation.evaluate_selection(
            chosen, labels, model or [None], progress, only_reserved=reserved
        )
    typer.echo(report.as_text(*results))
    if not (results[0].scores.counted or (results[0].reviewed and len(results) == 1)):
        raise LabelerError("there is no score")
    figures = []
    for result in results:
        if by_month:
            title = f"{' and '.join(map(str, result.models))}\n" if len(results) > 1 else ""
            typer.echo(f"\n{title}{report.months_as_text(result)}")
        months = {month: report.as_data(part) for month, part in result.by_month().items()}
        figures.append(report.as_data(result) | {"months": months})
    if output:
        with atomic_output(output, overwrite=overwrite) as scratch:
            scratch.write_text(json.dumps(figures if figures[1:] else figures[0], indent=1))
    finish(problem for result in results for problem in result.problems)
