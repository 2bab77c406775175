"""The columns of a table of predictions, for the CSV of `classify` and for Python."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from classifier.models.catalogue import Choice
from classifier.prediction.batch import Batch, Classified
from labeler.arrays import Array
from labeler.classes import REGIONS, class_positions, parent_regions
from labeler.predictions.predictions import INPUT_NAMES, columns_of


class TextColumn(NamedTuple):
    """A column of a few different texts, which are the same for every month of a batch."""

    positions: Array
    texts: list[str]


def prediction_columns(batch: Batch, each: Classified) -> dict[str, Array | TextColumn]:
    """A month's columns by name, in order, without the leading `time`."""
    predictions, count = each.predictions, len(each.samples)
    tokens = [c.token for c in batch.classes]
    regions = parent_regions(predictions.codes, batch.classes)
    classes = columns_of(batch.classes)
    probabilities = np.hstack([predictions.regions, predictions.probability[:, len(REGIONS) :]])
    columns: dict[str, Array | TextColumn] = {
        "epoch_tt2000": each.samples.epoch,
        "probe": np.full(count, each.month.probe),
        "label": TextColumn(class_positions(regions, batch.classes), tokens),
        **{f"p_{c.token.lower()}": p for c, p in zip(classes, probabilities.T, strict=True)},
    }
    if len(classes) > len(REGIONS):
        columns["class"] = TextColumn(class_positions(predictions.codes, batch.classes), tokens)
    source, names = predictions.sources()
    every_name = _source_names(batch.choice)
    positions = np.array([every_name.index(name) for name in names])
    columns["model"] = TextColumn(positions[source], every_name)
    if batch.simulated:
        columns["simulated"] = np.ones(count, bool)
    return columns


def _source_names(choice: Choice) -> list[str]:
    """All that `Predictions.sources` can give for this choice."""
    if not choice.context:
        return [str(model.id) for model in choice.models]
    models = [replace(model.id, context=choice.context.short_hash) for model in choice.models]
    return [model.with_inputs(inputs) for model in models for inputs in (0, *INPUT_NAMES)]
