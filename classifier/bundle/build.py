"""The seeded recipe of each bundled model."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np

from classifier.bundle import paper_start, real
from classifier.bundle.corpus import corpus
from classifier.models.files import Model, ModelCard
from classifier.models.inputs import NEWEST_RECIPE
from classifier.training.examples import Examples
from classifier.training.fitting import train
from classifier.training.settings import Settings

_VALIDATION: Final = 10_000
_DESCRIPTION: Final = (
    "Bundled. Trained on simulated ions, and on real spectra labelled by a language model, by the "
    "network of Olshevsky et al. (2021), and by N. Ahmadi and colleagues (arXiv 2510.00190)."
)


@dataclass(frozen=True)
class TwinPlan:
    """How many examples and epochs each half of `paper_start`'s twin gets."""

    front_examples: int
    front_epochs: int
    head_examples: int
    head_epochs: int
    front_class_weights: tuple[float, ...]


@dataclass(frozen=True)
class BuildPlan:
    examples: int
    settings: Settings
    twin: TwinPlan | None = None
    """What comes first for `paper`."""
    class_weights: tuple[float, ...] = (1, 1, 1, 1)
    rescale: bool = True


PLANS: Final = {
    "spectrum": BuildPlan(2_400_000, Settings(7, 3e-3, 512, patience=None, weight_decay=0.03)),
    "compact": BuildPlan(600_000, Settings(9, 3e-3, 256, patience=None, weight_decay=0.1)),
    # Blind to the absolute flux, it would take thin tail plasma for wind too readily unweighted.
    "paper": BuildPlan(
        10_000,
        Settings(1, 1e-6, 128, patience=None),
        TwinPlan(200_000, 8, 800_000, 30, front_class_weights=(1, 1.25, 4, 6)),
        class_weights=(1, 1.5, 8, 20),
        rescale=False,
    ),
}


def fold_path(folder: Path, architecture: str, fold: int) -> Path:
    """The file of the model that did not see `real.FOLDS[fold]`."""
    return folder / f"{architecture}-{fold}.keras"


def build(
    architecture: str,
    plan: BuildPlan,
    data: Path,
    left_out: Mapping[Path, Collection[str]],
    *,
    seed: int = 0,
    report: Callable[[str], None] = lambda text: None,
) -> list[Model]:
    """Train a model for each path in `left_out`, without the real sources named there.

    They share one set of examples, from the simulator and from the folder `data`.
    """
    spectra = real.load(data, real.SOURCES).for_training()
    report(f"{architecture}: making examples")
    recipe = NEWEST_RECIPE[architecture]
    draw = partial(corpus, recipe, spectra, rescale=plan.rescale)
    training, validation = draw(plan.examples, 1000 * seed + 1), draw(_VALIDATION, 1000 * seed + 2)

    def weighted(examples: Examples, by_class: tuple[float, ...] = plan.class_weights) -> Examples:
        return replace(examples, weights=examples.targets @ np.array(by_class, np.float32))

    if twin := plan.twin:
        # The front learns from no real day, so every fold may use it.
        given = recipe, None, twin.front_examples, 1000 * seed + 4
        simulated = corpus(*given, rescale=plan.rescale, reduce=paper_start.views).examples
        simulated = weighted(simulated, twin.front_class_weights)
        front = paper_start.trained_front(simulated, twin.front_epochs, seed)
        del simulated
        report(f"{architecture}: making examples for the twin's head")
        for_head = draw(
            twin.head_examples, 1000 * seed + 3, reduce=partial(paper_start.features, front)
        )

    models = []
    for path, unseen in left_out.items():
        report(f"{architecture}: training without {', '.join(unseen) or 'the test days'}")
        days = real.days_of(name for name in real.SOURCES if name not in unseen)
        card = ModelCard(architecture, recipe, days=days, simulated=True, description=_DESCRIPTION)
        start = None
        if twin:
            head = paper_start.trained_head(
                weighted(for_head.without(unseen)), twin.head_epochs, seed
            )
            start = Model("twin", path, "twin", card, paper_start.unfolded(front, head))
        models.append(
            train(
                path,
                card,
                weighted(training.without(unseen)),
                validation.without(unseen),
                replace(plan.settings, seed=seed),
                parent=start,
                on_epoch=lambda epoch: report(
                    f"{architecture}: epoch {epoch.number}, loss {epoch.loss:.4f}, "
                    f"validation loss {epoch.validation_loss:.4f}"
                ),
            )
        )
    return models
