"""Real passes as the second stage sees them, with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from classifier.bundle import real
from classifier.bundle.lifting import lift
from classifier.models.evidence import Evidence, ion_traits
from classifier.models.inference import Predictor
from labeler.archive.field_means import FieldMeans
from labeler.arrays import Codes, Epochs, Floats, Indices
from labeler.exchange.reading import read_labels
from labeler.ions import Spectra
from labeler.labels.intervals import labels_at
from labeler.physics.quantities import speed
from labeler.predictions.predictions import FIELD, SPEED

_PAPER_LIST: Final = "lists/paper_network_intervals.csv"
_LIFTED_TOGETHER: Final = 500


@dataclass(frozen=True)
class Pass:
    """Arrays have a row for each sample."""

    name: str
    spectra: Spectra
    speed: Floats
    field: FieldMeans
    truth: Codes
    """Model-labelled, with UNK for mixtures and for what was unclear."""
    paper: Codes
    """What the paper's network said of the real distributions, where it was sure for a minute."""

    @classmethod
    def load(cls, data: Path, name: str) -> "Pass":
        timeline, chosen, truth = real.pass_timeline(data, name)
        listed = read_labels(data / _PAPER_LIST).of_probe(1)
        paper, _ = labels_at(listed, timeline.samples.centre[chosen])
        spectra = timeline.spectra(chosen)
        field = timeline.field.means(spectra.epoch)
        return cls(name, spectra, speed(timeline.moments[chosen]), field, truth, paper)

    def evidence(self, predictor: Predictor, scale: float = 1) -> Evidence:
        """With the flux scaled, and the field by the square root, which keeps beta as it is."""
        spectra = replace(self.spectra, flux=self.spectra.flux * np.float32(scale))
        root = np.float32(scale**0.5)
        field = FieldMeans(
            self.field.vector_nt * root, self.field.strength_nt * root, self.field.gsm
        )
        traits = ion_traits(spectra, self.speed)
        return Evidence(spectra.epoch, network_output(predictor, spectra), traits, field)


def network_output(predictor: Predictor, spectra: Spectra) -> Floats:
    """(N, 4), and NaN where there are no valid data. Spectra are lifted for a 3D network."""
    in_3d, parts = predictor.model.needs_distributions, []
    step = _LIFTED_TOGETHER if in_3d else len(spectra.epoch)
    for first in range(0, len(spectra.epoch), step):
        part = Spectra(*(values[first : first + step] for values in vars(spectra).values()))
        outputs = predictor.predict(lift(part, first, beamed=1, counted=1) if in_3d else part)
        parts.append(np.where(outputs.valid[:, None], outputs.probability, np.float32("nan")))
    return np.concatenate(parts)


def with_only(evidence: Evidence, inputs: int) -> Evidence:
    """The same, without the field or the speed unless `inputs` has them."""
    traits, field = evidence.traits.copy(), evidence.field
    if not inputs & SPEED:
        traits[:, 1] = np.nan
    if not inputs & FIELD:
        field = _scaled(field, np.nan)
    return replace(evidence, traits=traits, field=field)


def _scaled(field: FieldMeans, factor: float) -> FieldMeans:
    return FieldMeans(field.vector_nt * factor, field.strength_nt * factor, field.gsm)


def picked(pool: Sequence[Evidence], rows: Indices, epoch: Epochs) -> Evidence:
    """At these times, the measurements of some rows of the pool, counted end to end."""
    columns = ((each.probability, each.traits, *vars(each.field).values()) for each in pool)
    probability, traits, *field = (np.concatenate(c)[rows] for c in zip(*columns, strict=True))
    return Evidence(epoch, probability, traits, FieldMeans(*field))
