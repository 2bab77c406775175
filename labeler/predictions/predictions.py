"""A model's predictions: cached for each file, and laid onto samples. They are never labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Final

import numpy as np

from labeler import cache
from labeler.archive.files import DIST, DataFile
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, Floats, Mask
from labeler.classes import DEFAULT_CLASSES, REGIONS, TOKENS, UNK, UNLABELLED, RegionClass
from labeler.lazy_rows import Table, blocks, part_of

LEAST_TOP_PROBABILITY: Final = 0.5
"""Below this the paper calls a sample mixed."""

TRAITS: Final = 3
IONS, FIELD, SPEED = 1, 2, 4
INPUT_NAMES: Final = {
    IONS: "ions",
    IONS + FIELD: "ions and field",
    IONS + SPEED: "ions and speed",
    IONS + FIELD + SPEED: "ions, field and speed",
}
"""What the second stage can have of a sample."""


@dataclass(frozen=True)
class ModelId:
    name: str
    sha256: str
    """Of the model's file."""
    context: str = ""
    """The short hash of the second stage that followed it, if one did."""

    @property
    def short_hash(self) -> str:
        """How labels and outputs name the model."""
        return self.sha256[:12]

    def __str__(self) -> str:
        network = f"{self.name} ({self.short_hash})"
        return f"{network} with context {self.context}" if self.context else network

    def with_inputs(self, inputs: int) -> str:
        """Its name, and what the second stage had of a sample: a key of `INPUT_NAMES`, or 0."""
        return f"{self} from {INPUT_NAMES[inputs]}" if inputs else str(self)


@dataclass(frozen=True)
class FilePredictions:
    """What one model says of every sample in one ion file."""

    epoch: Epochs
    probability: Floats
    """(N, K) for each of `tokens`; of no meaning where the sample is not `valid`."""
    valid: Mask
    """False for empty, all-fill and nonsensical samples."""
    embedding: Array
    """(N, D) float16: the input of the model's last layer."""
    novelty: Floats
    """Distance from the training data: about 1 for its rarest samples."""
    simulated: bool = False
    problems: tuple[str, ...] = ()
    """What was wrong with the file."""
    tokens: tuple[str, ...] = tuple(TOKENS[code] for code in REGIONS)
    parents: tuple[int, ...] = REGIONS
    """The model's classes, and the region that each counts as."""
    traits: Floats = field(default_factory=lambda: np.empty((0, TRAITS), np.float32))
    """(N, TRAITS): what the second stage needs of the ions. It leaves a file with none alone."""

    def save(self, file: DataFile, model: ModelId) -> None:
        cache.save(_entry(file, model), vars(self) | {"problems": np.array(self.problems, str)})

    @classmethod
    def load(cls, file: DataFile, model: ModelId) -> FilePredictions | None:
        stored = cache.load(_entry(file, model), cls)
        if not stored:
            return None
        plain: dict[str, Any] = {"simulated": bool(stored["simulated"])}
        plain |= {name: tuple(stored[name].tolist()) for name in ("problems", "tokens", "parents")}
        return cls(**dict[str, Any](stored) | plain)


def _entry(file: DataFile, model: ModelId) -> Path:
    return cache.entry("predictions", file.identity, model.sha256, "traits")


def is_predicted(file: DataFile, model: ModelId) -> bool:
    return cache.keep(_entry(file, model))


Part = tuple[DataFile, ModelId, FilePredictions]


def cached_parts(wanted: Iterable[tuple[DataFile, ModelId]]) -> list[Part]:
    """Those of the wanted predictions that are in the cache."""
    loaded = ((file, model, FilePredictions.load(file, model)) for file, model in wanted)
    return [(file, model, found) for file, model, found in loaded if found]


def in_laying_order(parts: Iterable[Part]) -> list[Part]:
    """Later ones win: distributions over moments, and fast survey over burst."""
    return sorted(parts, key=lambda part: (part[0].product == DIST, not part[0].burst))


def columns_of(classes: Sequence[RegionClass]) -> tuple[RegionClass, ...]:
    """The classes that get a probability: the four regions in order, then a project's own."""
    return tuple(sorted((each for each in classes if each.code != UNK), key=lambda c: c.code))


def column_map(
    tokens: Sequence[str], parents: Sequence[int], columns: Sequence[RegionClass]
) -> Floats:
    """(model's classes, columns) ones and zeros. A class that is no column joins its parent."""
    codes = {column.token: column.code for column in columns}
    wanted = [codes.get(token, parent) for token, parent in zip(tokens, parents, strict=True)]
    return np.equal.outer(wanted, [column.code for column in columns]).astype(np.float32)


def has_valid_data(probability: Floats) -> Mask:
    """Whether a model made anything of each sample: an empty one has even odds."""
    return np.asarray(np.ptp(probability, axis=1) > 0)


def verdicts(probability: Floats, columns: Sequence[RegionClass]) -> Codes:
    """The likeliest class of the region that reaches one half, else UNK; NaN is unlabelled."""
    parents = np.array([column.parent for column in columns])
    family = probability @ np.equal.outer(parents, parents).astype(np.float32)
    eligible = np.where(family >= LEAST_TOP_PROBABILITY, probability, -1)
    best = eligible.argmax(axis=1)
    codes: Codes = np.array([column.code for column in columns], np.int8)[best]
    codes[eligible[np.arange(len(best)), best] < 0] = UNK
    codes[np.isnan(probability[:, 0])] = UNLABELLED
    return codes


@dataclass(frozen=True)
class Predictions:
    """Predictions with a row for each of some samples."""

    models: tuple[ModelId, ...]
    model: Array
    """Index into `models`, or -1 where there is no prediction yet."""
    probability: Table
    """(N, K) for each of `columns`; NaN with no prediction, and even odds where not `valid`."""
    valid: Mask
    novelty: Table
    embedding: Table
    """(N, widest D) float16, padded with zeros. Rows of different models are not comparable."""
    columns: tuple[RegionClass, ...] = columns_of(DEFAULT_CLASSES)
    network_probability: Table | None = None
    """`probability` before the second stage, if there was one."""
    inputs: Table | None = None
    """What the second stage had of each sample: a key of `INPUT_NAMES`, or 0."""

    @classmethod
    def on(
        cls,
        samples: Samples,
        parts: Sequence[Part] = (),
        classes: Sequence[RegionClass] = DEFAULT_CLASSES,
    ) -> Predictions:
        """The networks' own output, without a second stage."""
        models = tuple(dict.fromkeys(model for _, model, _ in parts))
        count, columns = len(samples), columns_of(classes)
        width = max((part.embedding.shape[1] for _, _, part in parts), default=0)
        embedding = np.zeros((count, width), np.float16)
        number, valid = np.full(count, -1, np.int8), np.zeros(count, bool)
        probability = np.full((count, len(columns)), np.nan, np.float32)
        novelty = np.full(count, np.nan, np.float32)
        even = np.isin([column.code for column in columns], REGIONS) / len(REGIONS)
        for _, model, part in in_laying_order(parts):
            here, there = samples.matching(part.epoch)
            own = part.probability @ column_map(part.tokens, part.parents, columns)
            own[~part.valid] = even
            number[here], valid[here] = models.index(model), part.valid[there]
            probability[here], novelty[here] = own[there], part.novelty[there]
            embedding[here] = 0
            embedding[here, : part.embedding.shape[1]] = part.embedding[there]
        return cls(models, number, probability, valid, novelty, embedding, columns)

    def part(self, part: slice) -> Predictions:
        """Those of a range of samples. Nothing is read."""
        network, inputs = self.network_probability, self.inputs
        return Predictions(
            self.models,
            self.model[part],
            part_of(self.probability, part),
            self.valid[part],
            part_of(self.novelty, part),
            part_of(self.embedding, part),
            self.columns,
            None if network is None else part_of(network, part),
            None if inputs is None else part_of(inputs, part),
        )

    @property
    def alone(self) -> Predictions:
        """What the network says of each sample alone, before the second stage."""
        if self.network_probability is None:
            return self
        return replace(
            self,
            models=tuple(replace(model, context="") for model in self.models),
            probability=self.network_probability,
            network_probability=None,
            inputs=None,
        )

    def context_inputs(self, sample: int) -> str:
        """What the second stage had of a sample, such as "ions and field"; "" without one."""
        return "" if self.inputs is None else INPUT_NAMES.get(int(self.inputs[sample]), "")

    def sources(self, part: slice = slice(None)) -> tuple[Array, list[str]]:
        """Each sample's index (or -1) into names of the model, its stage and that one's inputs."""
        if self.inputs is None:
            return self.model[part], [str(model) for model in self.models]
        kinds = max(INPUT_NAMES) + 1
        key = np.where(self.model[part] >= 0, self.model[part] * kinds + self.inputs[part], -1)
        used = np.flatnonzero(np.bincount(key[key >= 0])).tolist()
        names = [self.models[each // kinds].with_inputs(each % kinds) for each in used]
        return np.where(key >= 0, np.searchsorted(used, key), -1).astype(np.int8), names

    def known_columns(self, part: slice = slice(None)) -> list[tuple[int, RegionClass]]:
        """Numbered columns, less own classes that no model knows: zero would read as a verdict."""
        rows = slice(*part.indices(len(self.model)))
        return [
            (number, each)
            for number, each in enumerate(self.columns)
            if each.code in REGIONS
            or any((self.probability[block, number] > 0).any() for block in blocks(rows))
        ]

    @cached_property
    def codes(self) -> Codes:
        """The class of each sample, by its own probabilities."""
        codes = np.empty(len(self.model), np.int8)
        for part in blocks(slice(0, len(codes))):
            codes[part] = verdicts(self.probability[part], self.columns)
        return codes

    @cached_property
    def regions(self) -> Floats:
        """(N, 4) probabilities of `REGIONS`, with each own class added to its parent."""
        parents = [column.parent for column in self.columns]
        if parents == list(REGIONS):
            return self.probability[:]
        return self.probability[:] @ np.equal.outer(parents, REGIONS).astype(np.float32)
