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
from labeler.archive.field import Field
from labeler.archive.field_means import FieldMeans
from labeler.archive.fpi import MOMENTS
from labeler.arrays import Codes, Epochs, Floats, Indices, Mask, runs
from labeler.classes import IF, MSH, MSP, SW, UNK
from labeler.ions import SAMPLE_NS, Spectra
from labeler.predictions.predictions import FIELD, SPEED

WINDOW: Final = 40
"""The samples that share a label in Ahmadi's set."""

_SCALES: Final = (1, 3, 0.3, 0.1, 0.03)
"""Factors on the flux. The last is beyond what the networks learned, to show them failing."""
_LIFTED_SCALES: Final = (1, 3, 0.1)
_LIFTED_TOGETHER: Final = 500


@dataclass(frozen=True)
class Pass:
    """A pass as one network saw it. Arrays have a row for each sample."""

    name: str
    network: str
    evidence: dict[float, Evidence]
    """By the factor on the flux. The field is scaled by its square root, which keeps beta."""
    truth: Codes
    """Model-labelled, with UNK for mixtures and for what was unclear."""
    paper: Codes
    """What the paper's network said of the real distributions, where it was sure for a minute."""

    @classmethod
    def load(cls, data: Path, name: str, predictor: Predictor) -> Pass:
        labelled = real.load(data, [name])
        scales: tuple[float, ...] = (1,)
        if name == real.AHMADI:
            # The windows have no times, so each stands alone, with no field and no speed.
            number = np.arange(len(labelled))
            epoch = (number + number // WINDOW * 1000) * SAMPLE_NS
            moments = np.full((len(epoch), len(MOMENTS)), np.nan, np.float32)
            field = Field().means(epoch)
        else:
            timeline, chosen, _ = real.pass_timeline(data, name)
            epoch, moments = timeline.samples.epoch[chosen], timeline.moments[chosen]
            field = timeline.field.means(epoch)
            scales = _LIFTED_SCALES if predictor.model.needs_distributions else _SCALES
        evidence = {}
        for scale in scales:
            spectra = Spectra(epoch, labelled.energy_ev, labelled.flux * np.float32(scale))
            probability, traits = _network_output(predictor, spectra), ion_traits(spectra, moments)
            evidence[scale] = Evidence(epoch, probability, traits, _scaled(field, scale**0.5))
        network = predictor.model.card.architecture
        return cls(name, network, evidence, labelled.codes, labelled.paper_codes)


def mixtures(truth: Codes) -> Mask:
    """Samples labelled UNK in stretches that touch the sheath or the magnetosphere."""
    return np.asarray((truth == UNK) & _beside(truth, MSH, MSP))


def boundary_layers(truth: Codes) -> Mask:
    """Samples labelled UNK in stretches with no wind on either side."""
    return np.asarray((truth == UNK) & ~_beside(truth, SW, IF))


def _beside(truth: Codes, *codes: int) -> Mask:
    """Whether the stretch before or after each sample's own has one of these labels."""
    first, stop = runs(truth)
    has = np.pad(np.isin(truth[first], codes), 1)
    return np.repeat(has[:-2] | has[2:], stop - first)


def with_only(evidence: Evidence, inputs: int) -> Evidence:
    """The same, without the field or the speed unless `inputs` has them."""
    traits, field = evidence.traits.copy(), evidence.field
    if not inputs & SPEED:
        traits[:, 2] = np.nan
    if not inputs & FIELD:
        field = _scaled(field, np.nan)
    return replace(evidence, traits=traits, field=field)


def picked(pool: Sequence[Evidence], rows: Indices, epoch: Epochs) -> Evidence:
    """At these times, the measurements of some rows of the pool, counted end to end."""
    columns = ((each.probability, each.traits, *vars(each.field).values()) for each in pool)
    probability, traits, *field = (np.concatenate(c)[rows] for c in zip(*columns, strict=True))
    return Evidence(epoch, probability, traits, FieldMeans(*field))


def _scaled(field: FieldMeans, factor: float) -> FieldMeans:
    return FieldMeans(field.vector_nt * factor, field.strength_nt * factor, field.gsm)


def _network_output(predictor: Predictor, spectra: Spectra) -> Floats:
    """(N, 4), and NaN where there are no valid data. Spectra are lifted for a 3D network."""
    in_3d, parts = predictor.model.needs_distributions, []
    step = _LIFTED_TOGETHER if in_3d else len(spectra.epoch)
    for first in range(0, len(spectra.epoch), step):
        part = Spectra(*(values[first : first + step] for values in vars(spectra).values()))
        outputs = predictor.predict(lift(part, first, beamed=1, counted=1) if in_3d else part)
        parts.append(np.where(outputs.valid[:, None], outputs.probability, np.float32("nan")))
    return np.concatenate(parts)
