"""Small made-up samples and predictions, for the review and the crossings."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from classifier.workflows.accepting import Acceptor
from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import join
from labeler.classes import DEFAULT_CLASSES, UNLABELLED
from labeler.crossings.records import Burst, Crossing, Kind, Source, Verdict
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


def crossing_at(time, verdict=Verdict.CONFIRMED):
    found = Kind.BOW_SHOCK, 1, (1.0, 2.0, 3.0), 0.9, Source.MODEL, Burst.UNKNOWN
    return Crossing(1, time, time - 1, time + 1, *found, verdict)


def painted(count, *strokes):
    """Marks from (slice, code) pairs."""
    codes = np.full(count, UNLABELLED, np.int8)
    for part, code in strokes:
        codes[part] = code
    labelled, nowhere = codes != UNLABELLED, np.zeros(count, bool)
    return Marks(codes, labelled, nowhere, labelled, nowhere)


def acceptor(project, editor, proposals):
    """For made-up proposals, whose model is a file of a few bytes."""
    (path := project.folder / "made-up.keras").write_bytes(b"weights")
    model = SimpleNamespace(id=MODEL, name=MODEL.name, hash=MODEL.sha256, path=path)
    return Acceptor(project, editor, SimpleNamespace(models=[model]), proposals)


def timeline_of(samples):
    """With nothing measured."""
    empty, count = join(1, {}), len(samples)
    rows = {
        "table": np.zeros(count, np.intp),
        "flux": np.zeros((count, 32), np.float32),
        "moments": np.full((count, empty.moments.shape[1]), np.nan, np.float32),
    }
    return replace(empty, samples=samples, tables_ev=np.geomspace([10], [3e4], 32).T, **rows)
