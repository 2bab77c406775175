"""Rebuild and measure the bundled models."""

import sys
import tempfile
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
    Path, typer.Argument(exists=True, file_okay=False, help="The real files: see docs/models.md.")
]
Names = Annotated[list[str] | None, typer.Argument(help="By default, all three models.")]
Folder = Annotated[Path, typer.Option(help="Of the models.", show_default="the bundled ones")]


@cli.command()
def rebuild(
    data: Data,
    names: Names = None,
    folder: Folder = resources.MODELS,
    seed: Annotated[int, typer.Option(min=0, max=1000)] = 0,
) -> None:
    """Train the models anew, and replace their files."""
    for name in _chosen(names):
        with atomic_output(folder / f"{name}.keras") as path:
            build.build(name, build.PLANS[name], data, path, seed=seed, report=typer.echo)


@cli.command()
def measure(data: Data, names: Names = None, folder: Folder = resources.MODELS) -> None:
    """Score the models, and rewrite the figures on their cards."""
    for name in _chosen(names):
        tables = figures.card_figures(Predictor(read_model(folder / f"{name}.keras")), data)
        typer.echo(f"{name}\n\n{tables}")
        card = folder / f"{name}.md"
        text = card.read_text("utf-8") if card.exists() else ""
        with atomic_output(card) as path:
            path.write_text(text.partition(FIGURES_HEADING)[0] + FIGURES_HEADING + tables, "utf-8")


@cli.command()
def folds(data: Data) -> None:
    """Score a smaller `spectrum` on each training day, trained without that day."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in build.SOURCES:
            others = [source for source in build.SOURCES if source != name]
            path = Path(folder, "fold.keras")
            model = build.build("spectrum", build.FOLD_PLAN, data, path, sources=others)
            rows[f"Real: {name}"] = figures.on_spectra(Predictor(model), real.load(data, [name]))
    typer.echo(figures.accuracy_table(rows))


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
