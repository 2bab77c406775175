"""Measurements made up from a list of plasmas, for searches whose answer is known."""

from types import SimpleNamespace

import numpy as np

from labeler.classes import IF, MSH, MSP, SW, UNK
from labeler.crossings.events import related
from labeler.crossings.observed import Observed
from labeler.crossings.search import search_samples
from labeler.crossings.transients import proposing_transients
from labeler.predictions.proposals import propose
from tests.made_up import predicted, samples_of

ENERGY = np.geomspace(10, 30_000, 32, dtype=np.float32)
# The model's answer, the field, the density, the velocity, and the spectrum's width in channels.
WIND = SW, (3, 4, 0), 5, (-400, 0, 0), 0.6
FOOT = SW, (3, 9, 0), 6, (-380, 0, 0), 0.6
SHEATH = MSH, (3, 16, 0), 20, (-100, 0, 0), 4
INSIDE = MSP, (0, 0, 40), 0.5, (0, 0, 0), 4
CORE = MSH, (1, 1, 0), 2, (-100, 200, 0), 4
WEAK_CORE = IF, *CORE[1:]
EDGE = IF, (3, 12, 0), 12, (-380, 0, 0), 0.8
MIXED = UNK, *SHEATH[1:]


def made_up(*segments, gap_before=None, gsm=False, position=(12, -0.797, 0), burst=((), ())):
    """`Observed` and proposals, from (plasma, samples) pairs. It lies at the shock's nose."""
    plasmas = [plasma for plasma, count in segments for _ in range(count)]
    codes, field, density, velocity, width = map(np.array, zip(*plasmas, strict=True))
    samples = samples_of(len(codes), gap_before)
    flux = np.exp(-0.5 * np.square((np.arange(32) - 18) / width[:, None]))
    flux *= (density / (flux / np.sqrt(ENERGY)).sum(axis=1))[:, None]
    observed = Observed(
        1,
        samples,
        ENERGY[None],
        np.zeros(len(codes), int),
        flux.astype(np.float32),
        np.column_stack([density, velocity, 10 * width, 10 * width]).astype(np.float32),
        np.zeros(len(codes), bool),
        np.column_stack([field, np.linalg.norm(field, axis=1), [gsm] * len(field)]).astype("f4"),
        SimpleNamespace(files=["made up"], position_re=lambda t: np.tile(position, (len(t), 1))),
        tuple(np.array(edge, np.int64) for edge in burst),
        simulated=True,
    )
    predictions = predicted(codes.clip(0))
    predictions.probability[codes == UNK] = 0.25, 0.1, 0.35, 0.3
    return observed, proposing_transients(observed, propose(samples, predictions))


def catalogue(*segments, labels=None, verdicts=(), decided=(), shortest_visit=0, **more):
    search = search_samples(*made_up(*segments, **more), labels, verdicts=verdicts, decided=decided)
    return related(search, shortest_visit=shortest_visit)
