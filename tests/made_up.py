"""Small hand-made samples and predictions, for the review and the crossings."""

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import DEFAULT_CLASSES, UNLABELLED
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import ModelId, Predictions, columns_of
from labeler.project.review_store import Marks

START = utc.parse("2017-11-16 02:00")
MODEL = ModelId("made-up", "ab" * 32)


def spelled(*segments):
    """Codes from (code, length) pairs."""
    return np.repeat(*zip(*segments, strict=True)).astype(np.int8)


def samples_of(count, gap_before=None):
    epoch = START + np.arange(count) * SAMPLE_NS
    if gap_before is not None:
        epoch[gap_before:] += 2 * SAMPLE_NS
    return Samples(epoch)


def predicted(codes, sure=0.97, embedding=None, classes=DEFAULT_CLASSES):
    """A model that gives each code that probability, and the other regions the rest."""
    columns, count = columns_of(classes), len(codes)
    probability = np.zeros((count, len(columns)), np.float32)
    probability[:, :4] = (1 - sure) / 3
    probability[np.arange(count), codes] = sure
    embedding = np.zeros((count, 0)) if embedding is None else embedding
    return Predictions(
        (MODEL,),
        np.zeros(count, np.int8),
        probability,
        np.ones(count, bool),
        np.full(count, 0.3, np.float32),
        embedding.astype(np.float16),
        columns,
    )


def painted(count, *strokes):
    """Marks from (slice, code) pairs."""
    codes = np.full(count, UNLABELLED, np.int8)
    for part, code in strokes:
        codes[part] = code
    return Marks(codes, codes != UNLABELLED, *np.zeros((3, count), bool))
