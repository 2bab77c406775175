"""Fit the second stage of `auto` anew, and rewrite the figures on its card."""

import sys
from pathlib import Path
from typing import Annotated, Final

import typer

from classifier.bundle import real
from classifier.bundle.context.figures import HeldOut, real_figures
from classifier.bundle.context.fitting import fit
from classifier.bundle.context.passes import Pass
from classifier.bundle.context.simulated import simulated_figures
from classifier.models.catalogue import CONTEXT_FILE, open_model
from classifier.models.files import read_model
from classifier.models.inference import Predictor
from labeler.errors import LabelerError
from labeler.output import atomic_output

_FIGURES_HEADING: Final = "## Figures\n\n"
_NETWORKS: Final = {"spectrum": "real spectra", "compact": "real spectra lifted to 3D"}


def rebuild(
    data: Annotated[Path, typer.Argument(exists=True, help="See resources/models/README.md.")],
    folds: Annotated[Path, typer.Argument(exists=True, help="As given to rebuild --folds.")],
) -> None:
    """Fit the second stage of `auto` anew, and rewrite the figures on its card."""
    passes, tests = [], []
    for network in _NETWORKS:
        for number, names in enumerate(real.FOLDS):
            predictor = Predictor(read_model(folds / f"{network}-{number}.keras"))
            passes += [Pass.load(data, name, predictor) for name in names]
        predictor = Predictor(open_model(network))
        tests += [Pass.load(data, name, predictor) for name in (real.TEST_PASS, real.TAIL_PASS)]
    training = [each for each in passes if each.name != real.AHMADI]
    stage = fit(training)
    with atomic_output(CONTEXT_FILE) as path:
        path.write_text(stage.as_json(), "utf-8")

    held_out = [HeldOut(each, stage) for each in tests]
    for names in real.FOLDS:
        without = fit([each for each in training if each.name not in names])
        held_out += [HeldOut(each, without) for each in passes if each.name in names]
    sections = [f"For the stage {stage.short_hash}."]
    for network, kind in _NETWORKS.items():
        own = [each for each in held_out if each.seen.network == network]
        sections += [f"### After `{network}`, on {kind}", real_figures(own, data)]
    sections += ["### After `spectrum`, on simulated months", simulated_figures()]
    typer.echo(figures := "\n\n".join(sections))
    card = CONTEXT_FILE.with_suffix(".md")
    text = card.read_text("utf-8").partition(_FIGURES_HEADING)[0]
    with atomic_output(card) as path:
        path.write_text(f"{text}{_FIGURES_HEADING}{figures}\n", "utf-8")


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except LabelerError as error:
        sys.exit(f"error: {error}")
