from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from classifier.training.from_labels import TrainingPlan
    from classifier.training.settings import EpochResult


def train(
    folder: ProjectPath,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The .keras file to write.")
    ],
    arch: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="compact, spectrum or paper. By default compact, or spectrum without dis-dist.",
        ),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="MODEL|scratch",
            help="The model to train further. By default the bundled one.",
        ),
    ] = None,
    paper_recipe: Annotated[
        bool,
        typer.Option(
            "--paper-recipe", help="The paper's network from scratch: Adam, 1e-6, 500 epochs."
        ),
    ] = False,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many at the latest.")
    ] = None,
    samples: Annotated[
        int, typer.Option(help="Use at most about this many, 200 to 200,000.")
    ] = 25_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on a project's labels, and keep it in the project too.

    Each segment gives samples in proportion to its length, and rare classes are weighted up to ten
    times. Validation uses the longest blocks that the labels allow: days, two hours, 20 minutes, or
    the last fifth of each class. The file is written after each best epoch, so Ctrl+C loses little.
    """
    from classifier.evaluation.report import percent
    from classifier.training.settings import TrainingRequest
    from classifier.workflows import training

    bar = ExitStack()

    def announce(plan: TrainingPlan) -> None:
        bar.close()  # From here on the epochs' lines show the progress.
        typer.echo(f"{plan}\nDevice: {plan.device}")

    def show(result: EpochResult) -> None:
        best = "  best so far" if result.best else ""
        typer.echo(
            f"epoch {result.number:3}  loss {result.loss:.4f}  agreement {percent(result.accuracy)}"
            f"  validation loss {result.validation_loss:.4f}"
            f"  agreement {percent(result.validation_accuracy)}{best}"
        )

    request = TrainingRequest(
        arch and arch.lower(), start_from, paper_recipe, epochs, samples, seed
    )
    with bar:
        result = training.train(
            folder,
            output,
            request,
            *time_range(start, stop),
            probe=probe,
            overwrite=overwrite,
            progress=bar.enter_context(progress_bar()),
            on_plan=announce,
            on_epoch=show,
        )
    typer.echo(result.message)
    if result.interrupted:
        raise KeyboardInterrupt
    finish(result.problems)
