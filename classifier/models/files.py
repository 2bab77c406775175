"""Model files and their cards, read and written without Keras.

A model file is an ordinary `.keras` archive with two more members: the card and the novelty
statistics. Only those and the weights are ever read, so loading runs no code from the file.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Final

import h5py
import numpy as np

from classifier.models.inputs import NEWEST_RECIPE, RECIPES
from classifier.models.novelty import Novelty
from labeler.arrays import Floats
from labeler.classes import REGIONS, TOKENS
from labeler.errors import LabelerError
from labeler.predictions.predictions import ModelId

ARCHITECTURES: Final = ("compact", "spectrum", "paper")
"""The networks that can be trained."""
CLASSES: Final = tuple(TOKENS[code] for code in REGIONS)
EMBEDDING: Final = "embedding"
LOGITS: Final = "logits"
"""The names of every network's last two layers."""

MAX_BYTES: Final = 256 * 2**20
"""Of a model file, and of what it unpacks to. The paper's network has 4 MB of weights."""

_CARD: Final = "card.json"
_NOVELTY: Final = "novelty.npz"
_WEIGHTS: Final = "model.weights.h5"

Weights = dict[str, list[Floats]]
"""Each layer's arrays, by the layer's name."""


@dataclass(frozen=True)
class ModelCard:
    """What a model is, and where it came from."""

    architecture: str
    recipe: str
    classes: tuple[str, ...] = CLASSES
    """The token of each output: the four regions, then any of a project's own classes."""
    parents: tuple[int, ...] = REGIONS
    """The region that each output counts as."""
    days: tuple[str, ...] = ()
    """UTC days (YYYY-MM-DD) of real data that it or its ancestors were trained or validated on."""
    simulated_days: tuple[str, ...] = ()
    """The same for simulated archives, whose dates say nothing about the real days."""
    simulated: bool = False
    """Whether it or an ancestor learned from any simulated data."""
    ancestors: tuple[str, ...] = ()
    """Hashes of the models that it was trained from, nearest first."""
    seed: int = 0
    description: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    """Anything else, as JSON. Training records its settings and its best epoch here."""


@dataclass(frozen=True)
class Model:
    """A model file's contents. Copies are equal, so that a network is built once for them all."""

    name: str
    path: Path = field(compare=False)
    hash: str
    """SHA-256 of the file."""
    card: ModelCard = field(compare=False)
    weights: Weights = field(repr=False, compare=False)
    novelty: Novelty | None = field(default=None, repr=False, compare=False)

    @property
    def id(self) -> ModelId:
        return ModelId(self.name, self.hash)

    @property
    def needs_distributions(self) -> bool:
        return RECIPES[self.card.recipe].needs_distributions

    @property
    def last_layer(self) -> tuple[Floats, Floats]:
        """Kernel (D, K) and bias (K,): softmax(embedding @ kernel + bias) is for `card.classes`."""
        kernel, bias = self.weights[LOGITS]
        return kernel, bias


def read_model(path: Path) -> Model:
    """Read a model file. Keras is not imported."""
    try:
        check_size(path.stat().st_size)
        content = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if _CARD not in archive.namelist():
                raise ValueError("it has no card, so its input and its classes are unknown")
            card = _parse_card(archive.read(_CARD))
            weights = _parse_weights(archive.read(_WEIGHTS))
            novelty = Novelty(**np.load(io.BytesIO(archive.read(_NOVELTY))))
    except Exception as error:  # Damaged bytes lead zipfile, zlib and h5py to errors of every kind.
        raise LabelerError(f"{path}: not a model file that MMS Labeler can use: {error}") from error
    return Model(path.stem, path, hashlib.sha256(content).hexdigest(), card, weights, novelty)


def add_card(keras_archive: Path, card: ModelCard, novelty: Novelty) -> None:
    """Make a model file of an archive that Keras saved."""
    statistics = io.BytesIO()
    np.savez(statistics, **asdict(novelty))
    with zipfile.ZipFile(keras_archive, "a") as archive:
        archive.writestr(_CARD, json.dumps(asdict(card), indent=1))
        archive.writestr(_NOVELTY, statistics.getvalue())


def _parse_card(text: bytes) -> ModelCard:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in dict(json.loads(text)).items()
    }
    card = ModelCard(**fields)
    if card.architecture not in ARCHITECTURES or card.recipe not in _recipes_of(card):
        raise ValueError(f"unknown architecture {card.architecture!r} or recipe {card.recipe!r}")
    outputs = list(zip(card.classes, card.parents, strict=True))
    if outputs[: len(REGIONS)] != list(zip(CLASSES, REGIONS, strict=True)):
        raise ValueError(f"its classes do not begin with {', '.join(CLASSES)}")
    if not {*card.parents} <= {*REGIONS}:
        raise ValueError("one of its classes belongs to no region")
    np.array([*card.days, *card.simulated_days], "M8[D]")  # Raises for what is no date.
    return card


def _recipes_of(card: ModelCard) -> tuple[str, str]:
    return card.architecture, NEWEST_RECIPE[card.architecture]


def _parse_weights(content: bytes) -> Weights:
    with h5py.File(io.BytesIO(content)) as file:
        groups = [layer["vars"] for layer in file["layers"].values()]
        return read_arrays(
            {group.attrs["name"]: [group[str(i)] for i in range(len(group))] for group in groups}
        )


def read_arrays(layers: Mapping[str, list[h5py.Dataset]]) -> Weights:
    """HDF5 lets a dataset claim any size, or point into other files. Neither is followed."""
    datasets = [dataset for layer in layers.values() for dataset in layer]
    check_size(sum(dataset.nbytes for dataset in datasets))
    if any(dataset.external or dataset.is_virtual for dataset in datasets):
        raise ValueError("its weights are kept in other files")
    return {
        name: [np.asarray(dataset, np.float32) for dataset in layer]
        for name, layer in layers.items()
    }


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds {size >> 20:,} MB, over the limit of {MAX_BYTES >> 20} MB")
