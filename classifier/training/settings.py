"""What a training run is asked to do, and what it reports. No Keras here."""

from dataclasses import dataclass, replace
from typing import Final

from classifier.models.catalogue import STARTING_POINTS
from classifier.models.files import ARCHITECTURES, Model
from labeler.errors import LabelerError

BUNDLED, SCRATCH = STARTING_POINTS
"""Where training starts, other than from a named model. `BUNDLED` is that of the architecture."""

SAMPLES: Final = range(200, 200_001)
"""How many samples a run may ask for. For `paper` each takes 32 kB of memory."""
SEEDS: Final = range(2**31)


@dataclass(frozen=True)
class Settings:
    """How to train."""

    epochs: int
    learning_rate: float
    batch_size: int
    patience: int | None = 8
    """Stop after this many epochs without a better validation loss; None never stops early."""
    decay: bool = True
    """Lower the learning rate along half a cosine, to zero after the last epoch."""
    weight_decay: float = 0.0
    seed: int = 0


DEFAULTS: Final = {
    "compact": Settings(epochs=30, learning_rate=2e-3, batch_size=128),
    "spectrum": Settings(epochs=40, learning_rate=2e-3, batch_size=128),
    "paper": Settings(epochs=12, learning_rate=2e-4, batch_size=64, patience=4),
}
"""For training each architecture from scratch."""

FINE_TUNING: Final = {
    "compact": Settings(epochs=20, learning_rate=5e-4, batch_size=128, patience=5),
    "spectrum": Settings(epochs=20, learning_rate=5e-4, batch_size=128, patience=5),
    "paper": Settings(epochs=8, learning_rate=1e-5, batch_size=64, patience=3),
}

PAPER_PRESET: Final = Settings(500, 1e-6, batch_size=32, patience=None, decay=False)
"""The paper's recipe. It names no batch size, so this is the default of Keras."""


@dataclass(frozen=True)
class TrainingRequest:
    """What a person chooses. None leaves a choice to the data, or to the recipe."""

    architecture: str | None = None
    """By default `compact` where the labelled samples have distributions, else `spectrum`."""
    start_from: Model | str | None = None
    """`SCRATCH`, `BUNDLED` (the default), a model, or a model's name or file."""
    paper_recipe: bool = False
    """Use `PAPER_PRESET`, and by default the paper's network, from scratch."""
    epochs: int | None = None
    samples: int = 25_000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.architecture not in (None, *ARCHITECTURES):
            names = ", ".join(ARCHITECTURES)
            raise LabelerError(f"There is no architecture '{self.architecture}'; choose {names}.")
        for name, value, allowed in (
            ("samples", self.samples, SAMPLES),
            ("seed", self.seed, SEEDS),
        ):
            if value not in allowed:
                raise LabelerError(f"The {name} must be from {allowed[0]:,} to {allowed[-1]:,}.")
        if self.epochs is not None and self.epochs < 1:
            raise LabelerError("Training takes at least one epoch.")

    def settings(self, architecture: str, *, fine_tuning: bool) -> Settings:
        usual = (FINE_TUNING if fine_tuning else DEFAULTS)[architecture]
        recipe = PAPER_PRESET if self.paper_recipe else usual
        return replace(recipe, epochs=self.epochs or recipe.epochs, seed=self.seed)


@dataclass(frozen=True)
class EpochResult:
    """One pass over the training samples."""

    number: int
    """From 1."""
    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float
    best: bool
    """The best so far, and therefore the one now in the model file."""
