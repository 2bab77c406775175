"""The seeded recipe of each bundled model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from classifier.bundle import real
from classifier.bundle.corpus import corpus
from classifier.bundle.paper_start import first_weights
from classifier.models.files import Model, ModelCard
from classifier.training.examples import Examples
from classifier.training.fitting import train
from classifier.training.settings import Settings

SOURCES: Final = (*real.TRAINING_PASSES, real.AHMADI)

_VALIDATION_SHARE: Final = 0.05
_ROUND: Final = 20_000
"""Examples in memory at a time while the paper's network gets its first weights."""


@dataclass(frozen=True)
class BuildPlan:
    examples: int
    settings: Settings
    twin_rounds: int = 0
    """Rounds of `paper_start` that come first."""
    class_weights: tuple[float, ...] = (1, 1, 1, 1)


PLANS: Final = {
    "spectrum": BuildPlan(1_200_000, Settings(7, 3e-3, 512, patience=None, weight_decay=0.03)),
    "compact": BuildPlan(320_000, Settings(12, 3e-3, 256, patience=None, weight_decay=0.1)),
    # Blind to the absolute flux, it would take thin tail plasma for wind too readily unweighted.
    "paper": BuildPlan(
        80_000, Settings(1, 1e-5, 128, patience=None), 110, class_weights=(1, 1, 3, 5)
    ),
}
FOLD_PLAN: Final = BuildPlan(300_000, replace(PLANS["spectrum"].settings, epochs=5, batch_size=256))
"""A smaller `spectrum`, for training once for every day that is left out."""


def build(
    architecture: str,
    plan: BuildPlan,
    data: Path,
    path: Path,
    *,
    sources: Collection[str] = SOURCES,
    seed: int = 0,
    report: Callable[[str], None] = lambda text: None,
) -> Model:
    """Train a model on the simulator and on the real `sources` in the folder `data`."""
    spectra = real.load(data, sources)

    def examples(count: int, draw: int) -> Examples:
        report(f"{architecture}: making {count:,} examples (set {draw + 1})")
        made = corpus(architecture, spectra, count, 1000 * seed + draw + 1)
        return replace(made, weights=made.targets @ np.array(plan.class_weights, np.float32))

    card = ModelCard(
        architecture,
        architecture,
        days=real.days_of(sources),
        simulated=True,
        description=(
            "Bundled. Trained on simulated ions, on model-labelled real spectra, and on the "
            "undated real spectra labelled by N. Ahmadi and colleagues (arXiv 2510.00190)."
        ),
    )
    start = None
    if plan.twin_rounds:
        weights = first_weights(lambda number: examples(_ROUND, 2 + number), plan.twin_rounds, seed)
        start = Model("twin", path, "twin", card, weights)
    return train(
        path,
        card,
        examples(plan.examples, 0),
        examples(max(round(plan.examples * _VALIDATION_SHARE), 10_000), 1),
        replace(plan.settings, seed=seed),
        parent=start,
        on_epoch=lambda epoch: report(
            f"{architecture}: epoch {epoch.number}, loss {epoch.loss:.4f}, "
            f"validation loss {epoch.validation_loss:.4f}"
        ),
    )
