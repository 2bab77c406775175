from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.common import finish, progress_bar
from app.commands.fetch import Yes, carry_out, notify, resumable
from labeler.errors import LabelerError

if TYPE_CHECKING:
    from classifier.reproduce.datasets import Datasets
    from classifier.reproduce.published import Month
    from classifier.training.settings import EpochResult


def reproduce(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="For the downloads, models and report.")
    ],
    data: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            help="Local copies of data or label files; may be repeated. "
            "By default, pyspedas's data folder.",
        ),
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Download nothing, and use what is here.")
    ] = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="12 epochs at a higher rate, not the paper's 500.")
    ] = False,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train for this many.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=10**9, help="Decides the training sets and first weights.")
    ] = 1,
    yes: Yes = False,
) -> None:
    """Repeat the paper: train on November and December 2017 in turn, and test on the other.

    Run it again to resume. Training then continues from its best epoch with a new optimiser, so the
    weights differ a little from those of an unbroken run. FOLDER/run-* gets the two models,
    report.txt and report.json.

    It may differ from the paper in these ways.

    Data: it uses the newest version. The labels were made on version 3.3.0, so each sample takes
    the label that holds its centre.

    Training sets: they are drawn with replacement, with weights SW 0.25, IF 1, MSH 0.3 and MSP 1,
    as in the authors' code. The draws are 10% of November, and 15% of December (inferred from
    table 2). That gives each count of table 2 within 4%.

    Input: each sample is scaled alone, as the paper says. The authors' code scales a whole file.

    Training: batches have 32 samples; the paper names no size. The epoch with the best loss on a
    random fifth of the training set is calibrated and scored. A top probability under 0.5 counts as
    an error.

    The bundled models are scored too. They learned from some spectra without dates, which may lie
    in these months.
    """
    from classifier.reproduce import comparison
    from classifier.reproduce.datasets import Datasets
    from classifier.reproduce.experiment import run_experiment
    from classifier.training.settings import DEFAULTS, PAPER_PRESET
    from labeler.archive.files import default_roots

    for root in data or []:
        if not root.is_dir():
            raise LabelerError(f"{root}: there is no such folder")
    if folder.is_file():
        raise LabelerError(f"{folder} is a file; name a folder")
    datasets = Datasets(folder, data or default_roots())
    recipe = DEFAULTS["paper"] if quick else PAPER_PRESET
    settings = replace(recipe, epochs=epochs or recipe.epochs, seed=seed)
    with resumable():
        with progress_bar() as progress:
            labels = datasets.labels(offline=offline, progress=progress, notify=notify)
        if labels[0].simulated:
            typer.echo(comparison.SIMULATED + "\n")
        typer.echo(comparison.table_1(labels) + "\n")
        if not offline and (slots := datasets.missing_slots(labels)):
            _complete(datasets, slots, ask=not yes)
        archive = datasets.archive()
        with progress_bar() as progress:
            outcome = run_experiment(
                folder, labels, archive, settings, progress=progress, on_epoch=show_epoch
            )
    comparison.write_report(outcome)
    typer.echo(
        f"\n{comparison.results(outcome)}\n\nThe models and the report are in {outcome.folder}."
    )
    finish(outcome.problems)


def _complete(datasets: Datasets, slots: set[int], *, ask: bool) -> None:
    """A failed download ends the run: hours of training would be spent again once it arrived."""
    try:
        with progress_bar() as progress:
            plan = datasets.plan(slots, progress=progress, notify=notify)
        notify(f"{plan}\n")
        if problems := carry_out(plan, ask=ask):
            raise LabelerError("\n  ".join(["some files are missing:", *map(str, problems)]))
    except LabelerError as error:
        advice = (
            "Run this again to retry, or add --offline to continue with the files that are here."
        )
        raise LabelerError(f"{error}\n{advice}") from error


def show_epoch(month: Month, result: EpochResult) -> None:
    notify(
        f"{month.name}  epoch {result.number:3}  loss {result.loss:.4f}  "
        f"validation loss {result.validation_loss:.4f}"
    )
