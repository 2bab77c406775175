from contextlib import nullcontext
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


def classify(
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .csv file, a .cdf file, or a folder for one CDF per month.",
        ),
    ],
    paths: DataPaths = None,
    model: ModelName = None,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict the plasma region of every sample. Run it again to resume.

    A sample with no valid data is UNK, with 0.25 for each region. With auto, a moments file is used
    where a distribution file is damaged. If real and simulated files are mixed, the simulated ones
    are named and left out. Monthly files have names like mms1_regions_l3_201712.cdf.
    """
    from classifier.prediction.batch import Batch
    from classifier.prediction.cluster import cluster_predictor
    from classifier.prediction.files import predict_here
    from classifier.prediction.results import write_results
    from labeler.selection.selection import selected
    from labeler.words import counted

    with selected(paths or None, start, stop, probe) as chosen:
        batch = Batch.of(chosen, model)
    with (
        cluster_predictor(cluster) if cluster else nullcontext(predict_here) as predict,
        progress_bar() as progress,
    ):
        written = write_results(
            batch, output, overwrite=overwrite, predict=predict, progress=progress
        )

    problems = [*chosen.archive.problems, *written.problems]
    if not written.files and not written.kept:
        raise chosen.empty(problems)
    if written.kept:
        typer.echo(f"Kept {counted(len(written.kept), 'finished month')} in {output}.")
    if written.files:
        total = written.counts.total()
        fractions = ", ".join(
            f"{c.token} {written.counts[c.token] / total:.1%}" for c in batch.classes
        )
        kind = "simulated " if batch.simulated else ""
        typer.echo(f"Wrote {counted(total, f'{kind}sample')} to {output}: {fractions}.")
    finish(problems)
