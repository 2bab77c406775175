"""Joining files with a row for each sample, as if a model had just given them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from labeler.archive.samples import Samples, merge_epochs
from labeler.arrays import Codes
from labeler.classes import REGIONS, UNLABELLED, parent_regions
from labeler.exchange.contents import Contents
from labeler.labels.intervals import Origin, labels_at
from labeler.predictions.predictions import ModelId, Predictions, has_valid_data


def joined_files(
    read: Mapping[Path, Contents], probe: int, start: int, stop: int
) -> tuple[Samples, Predictions, Codes]:
    """A model's classes give way to its probabilities, where a file has both."""
    probabilities, labels = [], []
    for contents in read.values():
        rows = contents.samples[probe]
        given = rows.probability
        given = np.full((len(rows.epoch), len(REGIONS)), np.nan) if given is None else given
        _, number = labels_at(contents.of_probe(probe), Samples(rows.epoch).centre[:])
        by_model = np.array([*(p.origin == Origin.PREDICTED for p in contents.provenance), False])
        codes = parent_regions(rows.codes, contents.classes)
        codes[by_model[number] & np.isfinite(given).all(axis=1)] = UNLABELLED
        probabilities.append(given)
        labels.append(codes)
    epochs = [contents.samples[probe].epoch for contents in read.values()]
    epoch, chosen = merge_epochs(epochs, [False] * len(epochs))
    part = Samples(epoch).within(start, stop)
    epoch, chosen = epoch[part], chosen[part]
    probability = np.concatenate(probabilities, dtype=np.float32)[chosen]
    known = (probability >= 0).all(axis=1) & (np.abs(probability.sum(axis=1) - 1) < 0.1)
    probability[~known] = np.nan
    blank = Predictions.on(samples := Samples(epoch))
    predictions = replace(
        blank,
        models=(ModelId("unknown", ""),),
        model=known.astype(np.int8) - 1,
        probability=probability,
        valid=known & has_valid_data(probability),
    )
    return samples, predictions, np.concatenate(labels)[chosen]
