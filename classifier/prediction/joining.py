"""From the predictions of single files to those of samples. Here every path adds the context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from classifier.models.catalogue import Choice
from classifier.models.context import ContextStage
from classifier.models.evidence import REACH, Evidence
from labeler import utc
from labeler.archive.field import Field
from labeler.archive.files import Archive
from labeler.archive.samples import Samples, merge_epochs
from labeler.archive.timeline import load_timeline
from labeler.arrays import Array, Epochs, Floats, runs
from labeler.classes import REGIONS, RegionClass
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import TRAITS, Part, Predictions, in_laying_order


def joined_predictions(
    samples: Samples,
    parts: Sequence[Part],
    field: Field,
    choice: Choice,
    classes: Sequence[RegionClass],
) -> Predictions:
    """Lay the files' predictions onto samples, and pass them through the choice's second stage.

    `parts` and `field` must cover `REACH` beyond the samples, where there are such data.
    """
    alone, stage = Predictions.on(samples, parts, classes), choice.context
    parts = [each for each in parts if len(each[2].traits)]
    if not (stage and parts and len(samples)):
        return alone
    probability, inputs = np.array(alone.probability), np.zeros(len(samples), np.int8)
    for start, stop, near in _by_day(samples, parts):
        epoch, day_probability, day_inputs = _one_day(stage, near, field, start, stop)
        here, there = samples.matching(epoch)
        used = (day_inputs[there] > 0) & alone.valid[here]
        here, there = here[used], there[used]
        probability[here, : len(REGIONS)], inputs[here] = day_probability[there], day_inputs[there]
    return replace(
        alone,
        models=tuple(replace(model, context=stage.short_hash) for model in alone.models),
        probability=probability,
        network_probability=alone.probability,
        inputs=inputs,
    )


def cached_predictions(
    archive: Archive,
    probe: int,
    samples: Samples,
    choice: Choice,
    classes: Sequence[RegionClass],
    simulated: bool,
) -> Predictions:
    """What the cache holds for some samples. `archive` also has the files around them."""
    start, stop = samples.span(slice(None)) if len(samples) else (0, 0)
    near = archive.select(probe, start - REACH, stop + REACH)
    parts = [each for each in choice.cached(near.ion_slots) if each[2].simulated == simulated]
    field = Field()
    if parts and choice.context:
        field = load_timeline(Archive(tuple(near.field_files)), probe, simulated=simulated).field
    return joined_predictions(samples, parts, field, choice, classes)


def _by_day(samples: Samples, parts: Sequence[Part]) -> Iterator[tuple[int, int, list[Part]]]:
    """Spans of a day that have samples, each with the parts in its reach."""
    first, last = np.array([part.epoch[[0, -1]] for *_, part in parts]).T
    days = samples.epoch // utc.DAY
    for start in (days[runs(days)[0]] * utc.DAY).tolist():
        near = (first < start + utc.DAY + REACH) & (last > start - REACH)
        if near.any():
            yield start, start + utc.DAY, [parts[index] for index in np.flatnonzero(near).tolist()]


def _one_day(
    stage: ContextStage, parts: Sequence[Part], field: Field, start: int, stop: int
) -> tuple[Epochs, Floats, Array]:
    """On the files' own samples, so that it does not matter which samples were asked for."""
    epoch, _ = merge_epochs([part.epoch for *_, part in parts], [file.burst for file, *_ in parts])
    samples = Samples(epoch[Samples(epoch).touching(start - REACH, stop + REACH)])
    probability = np.full((len(samples), len(REGIONS)), np.nan, np.float32)
    traits = np.full((len(samples), TRAITS), np.nan, np.float32)
    for *_, part in in_laying_order(parts):
        here, there = samples.matching(part.epoch)
        probability[here] = np.where(part.valid[:, None], part.probability, np.nan)[there]
        traits[here] = part.traits[there]
    evidence = Evidence(samples.epoch, probability, traits, field.means(samples.epoch))
    if not len(samples):
        return samples.epoch, probability, np.empty(0, np.int8)
    own = samples.touching(start, stop + SAMPLE_NS)
    return samples.epoch[own], stage.probability(evidence)[own], evidence.inputs[own]
