"""The cached predictions of a whole timeline, joined a day at a time and cached again as days.

So the second stage runs once for each day, and a year opens without reading each file's entry.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final

import numpy as np

from classifier.models.catalogue import Choice
from classifier.models.evidence import REACH
from classifier.prediction.joining import joined_predictions
from labeler import utc
from labeler.archive.files import DataFile
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array
from labeler.classes import RegionClass
from labeler.errors import LabelerError
from labeler.lazy_rows import LazyRows
from labeler.predictions.predictions import (
    ModelId,
    Part,
    Predictions,
    cached_parts,
    columns_of,
    is_predicted,
)

Pair = tuple[DataFile, ModelId]
_ROWS: Final = ("model", "probability", "valid", "novelty", "inputs")


class LostPredictions(LabelerError):
    """Entries that were in the cache have been dropped, or have turned out to be damaged."""

    def __init__(self, lost: set[Pair]) -> None:
        name = min(file.path.name for file, _ in lost)
        super().__init__(f"The cache has lost the predictions for {name}. Predict again.")
        self.lost = lost


def predicted_pairs(timeline: Timeline, choice: Choice) -> list[Pair]:
    """The files that the cache has predictions for, each with its model."""
    slots = timeline.archive.ion_slots
    pairs = ((file, model.id) for slot in slots for file, model in choice.candidates(slot))
    return [pair for pair in pairs if is_predicted(*pair)]


def predictions_by_day(
    timeline: Timeline, pairs: Sequence[Pair], choice: Choice, classes: Sequence[RegionClass]
) -> Predictions:
    """The same as `joined_predictions`, but the networks' own outputs stay on disk.

    Both this and reading the embeddings may raise `LostPredictions`.
    """
    samples, models = timeline.samples, tuple(dict.fromkeys(model for _, model in pairs))
    whole = replace(Predictions.on(samples, classes=classes), models=models)
    if not (pairs and len(samples)):
        return whole
    bounds = np.array([0, *(day.stop for day in samples.days)])
    days = [Samples(samples.epoch[day]) for day in samples.days]
    near = [[pairs[n] for n in each] for each in _in_reach([file for file, _ in pairs], days)]
    stage = choice.context.short_hash if choice.context else ""
    columns = [(each.code, each.token, each.parent) for each in columns_of(classes)]

    def compute(day: int) -> dict[str, Array]:
        joined = joined_predictions(days[day], _parts(near[day]), timeline.field, choice, classes)
        arrays = {name: rows for name in _ROWS if (rows := getattr(joined, name)) is not None}
        width = np.array(joined.embedding.shape[1])
        return arrays | {"network_probability": joined.alone.probability, "width": width}

    def one_day(day: int) -> dict[str, Array]:
        identity = repr((stage, columns)), *(f.identity + model.sha256 for f, model in near[day])
        stored = timeline.field.cached(
            "joined predictions", identity, days[day].epoch, REACH, partial(compute, day)
        )
        own = dict.fromkeys(model for _, model in near[day])
        stored["model"] = np.array([*map(models.index, own), -1], np.int8)[stored["model"]]
        return stored

    def network_probability(day: int) -> Array:
        with suppress(LostPredictions):
            if near[day]:
                return one_day(day)["network_probability"]
        return Predictions.on(days[day], classes=classes).probability

    if stage:
        whole = replace(
            whole,
            models=tuple(replace(model, context=stage) for model in models),
            network_probability=LazyRows(bounds, network_probability, whole.probability),
            inputs=np.zeros(len(samples), np.int8),
        )
    width = 0
    for day in (day for day, own in enumerate(near) if own):
        stored = one_day(day)
        width = max(width, int(stored["width"]))
        for name in stored.keys() & _ROWS:
            getattr(whole, name)[samples.days[day]] = stored[name]

    def embedding(day: int) -> Array:
        rows = Predictions.on(days[day], _parts(near[day]), classes).embedding[:]
        return np.pad(rows, ((0, 0), (0, width - rows.shape[1])))

    return replace(whole, embedding=LazyRows(bounds, embedding, np.empty((0, width), np.float16)))


def _in_reach(files: Sequence[DataFile], days: Sequence[Samples]) -> list[list[int]]:
    """For each day, the numbers of the files that can have a say in it."""
    start, latest = (
        np.array([(file.start, file.latest) for file in files], np.int64).reshape(-1, 2).T
    )
    reach = REACH + utc.MINUTE
    return [
        np.flatnonzero((start - reach < day.epoch[-1]) & (latest + reach > day.epoch[0])).tolist()
        for day in days
    ]


def _parts(pairs: Sequence[Pair]) -> list[Part]:
    parts = cached_parts(pairs)
    if lost := set(pairs) - {part[:2] for part in parts}:
        raise LostPredictions(lost)
    return parts
