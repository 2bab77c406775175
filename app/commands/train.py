from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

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

_INTERRUPTED_STATUS: Final = 130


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
        int | None, typer.Option(min=1, metavar="N", help="At most this many.")
    ] = None,
    samples: Annotated[int, typer.Option(help="Draw at most about this many.")] = 25_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on a project's labels, and keep it in the project too."""
    from classifier.evaluation.report import percent
    from classifier.models.catalogue import keep, starting_point
    from classifier.models.files import read_model
    from classifier.training.from_labels import check_model_output, project_labels, train_on_labels
    from classifier.training.settings import TrainingRequest
    from labeler.project.project import Project

    epochs_done: list[EpochResult] = []
    bar = ExitStack()

    def announce(plan: "TrainingPlan") -> None:
        bar.close()  # From here on the epochs' lines show the progress.
        typer.echo(f"{plan}\nDevice: {plan.device}")

    def show(result: "EpochResult") -> None:
        epochs_done.append(result)
        typer.echo(
            f"epoch {result.number:3}  loss {result.loss:.4f}  accuracy {percent(result.accuracy)}"
            f"  validation loss {result.validation_loss:.4f}"
            f"  accuracy {percent(result.validation_accuracy)}" + "  best so far" * result.best
        )

    with Project(folder) as project:
        parent = starting_point(start_from, project) if start_from else None
        check_model_output(output, parent, overwrite)
        request = TrainingRequest(
            arch and arch.lower(), parent, paper_recipe, epochs, samples, seed
        )
        interrupted = False
        try:
            with bar:
                progress = bar.enter_context(progress_bar())
                labelled = project_labels(project, probe, *time_range(start, stop), progress)
                train_on_labels(
                    output,
                    labelled,
                    request,
                    project.classes,
                    progress=progress,
                    on_plan=announce,
                    on_epoch=show,
                )
        except KeyboardInterrupt:
            interrupted = True
        if epochs_done:
            model = read_model(output)
            best = model.card.details["training"]["best_epoch"]["number"]
            name = keep(project, model)
            typer.echo(f"Wrote epoch {best} to {output}. The project keeps it as '{name}'.")
    if interrupted:
        raise typer.Exit(_INTERRUPTED_STATUS)
    finish(problem for timeline, _ in labelled for problem in timeline.archive.problems)
