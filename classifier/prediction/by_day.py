"""The cached predictions of a whole timeline, joined a day at a time and cached again as days.

So the second stage runs once for each day, and a year opens without reading each file's entry.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from classifier.models.catalogue import Choice
from classifier.models.evidence import REACH
from classifier.prediction.joining import joined_predictions
from labeler import utc
from labeler.archive.field import Reader
from labeler.archive.files import DataFile
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs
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
    timeline: Timeline, pairs: Sequence[Pair], choice: Choice | None, classes: Sequence[RegionClass]
) -> Predictions:
    """The same as `joined_predictions`, but only `model` and `valid` are in memory.

    Both this and reading the other rows may raise `LostPredictions`.
    """
    samples, models = timeline.samples, tuple(dict.fromkeys(model for _, model in pairs))
    days = [samples.epoch[day] for day in samples.days]
    near = [[pairs[n] for n in each] for each in _in_reach([file for file, _ in pairs], days)]
    stage = choice.context.short_hash if pairs and choice and choice.context else ""
    columns = [(each.code, each.token, each.parent) for each in columns_of(classes)]

    def compute(epoch: Epochs, own: Sequence[Pair]) -> dict[str, Array]:
        if own and choice:
            joined = joined_predictions(
                Samples(epoch), _parts(own), timeline.field, choice, classes
            )
        else:
            joined = Predictions.on(Samples(epoch), classes=classes)
        return {
            "model": joined.model,
            "valid": joined.valid,
            "width": np.array(joined.embedding.shape[1]),
            "probability": joined.probability[:],
            "network_probability": joined.alone.probability[:],
            "novelty": joined.novelty[:],
            "inputs": np.zeros(len(epoch), np.int8) if joined.inputs is None else joined.inputs[:],
        }

    def reader(epoch: Epochs, own: Sequence[Pair]) -> Reader:
        if not own:
            return lambda *_: compute(epoch, own)
        identity = repr((stage, columns)), *(file.identity + model.sha256 for file, model in own)
        work = partial(compute, epoch, own)
        return timeline.field.cached("joined predictions", identity, epoch, REACH, work)

    readers, blank = list(map(reader, days, near, strict=True)), compute(samples.epoch[:0], ())
    model, valid, width = np.full(len(samples), -1, np.int8), np.zeros(len(samples), bool), 0
    for day, own, read in zip(samples.days, near, readers, strict=True):
        if own:
            stored, used = read("model", "valid", "width"), dict.fromkeys(m for _, m in own)
            model[day] = np.array([*map(models.index, used), -1], np.int8)[stored["model"]]
            valid[day], width = stored["valid"], max(width, int(stored["width"]))

    def lazily(name: str) -> LazyRows:
        return LazyRows.in_pieces(samples.days, lambda day: readers[day](name)[name], blank[name])

    def embedding(day: int) -> Array:
        rows = Predictions.on(Samples(days[day]), _parts(near[day]), classes).embedding[:]
        return np.pad(rows, ((0, 0), (0, width - rows.shape[1])))

    return Predictions(
        tuple(replace(each, context=stage) for each in models),
        model,
        lazily("probability"),
        valid,
        lazily("novelty"),
        LazyRows.in_pieces(samples.days, embedding, np.empty((0, width), np.float16)),
        columns_of(classes),
        lazily("network_probability") if stage else None,
        lazily("inputs") if stage else None,
    )


def _in_reach(files: Sequence[DataFile], days: Sequence[Epochs]) -> list[list[int]]:
    """For each day, the numbers of the files that can have a say in it."""
    start, latest = (
        np.array([(file.start, file.latest) for file in files], np.int64).reshape(-1, 2).T
    )
    reach = REACH + utc.MINUTE
    return [
        np.flatnonzero((start - reach < day[-1]) & (latest + reach > day[0])).tolist()
        for day in days
    ]


def _parts(pairs: Sequence[Pair]) -> list[Part]:
    parts = cached_parts(pairs)
    if lost := set(pairs) - {part[:2] for part in parts}:
        raise LostPredictions(lost)
    return parts
