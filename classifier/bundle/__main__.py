"""Rebuild and measure the bundled models."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Final

import typer

import resources
from classifier.bundle import build, figures, real
from classifier.models.files import ARCHITECTURES, read_model
from classifier.models.inference import Predictor
from labeler.errors import LabelerError
from labeler.output import atomic_output

FIGURES_HEADING: Final = "## Figures\n\n"
"""A card ends with this section."""

cli = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)

Data = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="See resources/models/README.md.")
]
Names = Annotated[list[str] | None, typer.Argument(help="By default, all three models.")]
Folds = Annotated[Path, typer.Argument(file_okay=False, help="The folder of the folds' models.")]
Folder = Annotated[Path, typer.Option(help="Of the models.", show_default="the bundled ones")]


@cli.command()
def rebuild(
    data: Data,
    names: Names = None,
    folder: Folder = resources.MODELS,
    folds: Annotated[Path | None, typer.Option(help="Also train the folds, into here.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=1000)] = 0,
) -> None:
    """Train the models anew, and replace their files."""
    for name in _chosen(names):
        left_out: dict[Path, Collection[str]] = {}
        if folds:
            left_out = {build.fold_path(folds, name, n): days for n, days in enumerate(real.FOLDS)}
        with atomic_output(folder / f"{name}.keras") as path:
            paths = {path: (), **left_out}
            build.build(name, build.PLANS[name], data, paths, seed=seed, report=typer.echo)


@cli.command()
def measure(
    data: Data, folds: Folds, names: Names = None, folder: Folder = resources.MODELS
) -> None:
    """Score the models and their folds, and rewrite the figures on their cards."""
    for name in _chosen(names):
        fold_paths = (build.fold_path(folds, name, n) for n in range(len(real.FOLDS)))
        paths = folder / f"{name}.keras", *fold_paths
        bundled, *others = (Predictor(read_model(path)) for path in paths)
        tables = figures.card_figures(bundled, others, data)
        typer.echo(f"{name}\n\n{tables}")
        card = folder / f"{name}.md"
        text = card.read_text("utf-8") if card.exists() else ""
        with atomic_output(card) as path:
            path.write_text(text.partition(FIGURES_HEADING)[0] + FIGURES_HEADING + tables, "utf-8")


def _chosen(names: list[str] | None) -> list[str]:
    if unknown := set(names or ()) - set(ARCHITECTURES):
        raise LabelerError(
            f"There is no model '{min(unknown)}'; choose {', '.join(ARCHITECTURES)}."
        )
    return names or list(ARCHITECTURES)


if __name__ == "__main__":
    try:
        cli()
    except LabelerError as error:
        sys.exit(f"error: {error}")
