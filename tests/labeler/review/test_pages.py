from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import runs
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.crossings.finding import find_crossings
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin, Provenance, intervals
from labeler.predictions.proposals import propose
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.review.pages import (
    EVERYTHING,
    LEAST_PIXELS,
    PIXELS,
    PageCutter,
    class_runs,
    cut_pages,
    visits_in,
)
from labeler.review.spots import Reason, find_spots, sudden_changes, unfamiliar_above
from tests.made_up import MODEL, START, acceptor, painted, predicted, samples_of, spelled

SEGMENTS = st.lists(
    st.tuples(st.sampled_from([SW, IF, MSH, UNK]), st.sampled_from([1, 4, 9, 40, 700, 15_000])),
    min_size=1,
    max_size=40,
)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path) as made:
        yield made


def cut(samples, codes, marks=None, **limits):
    visits = visits_in(class_runs(samples, codes, marks or painted(len(codes))))
    return cut_pages(samples, visits, **limits).tolist()


@given(st.lists(SEGMENTS, min_size=1, max_size=3), st.data())
def test_a_cutter_that_remembers_gives_what_a_fresh_cut_gives(versions, data):
    index, numbers = np.arange(30_000), st.integers(0, 29_999)
    samples = Samples(START + index * SAMPLE_NS + index // 7000 * 7 * utc.DAY)
    cutter, scope, kept = PageCutter(samples), EVERYTHING, None
    for segments in versions * 2:
        codes = np.resize(spelled(*segments), len(index))
        visits = visits_in(class_runs(samples, codes, painted(len(index))))
        bounds = cut_pages(samples, visits, scope, kept).tolist()
        assert cutter.cut(visits, scope, kept).tolist() == bounds
        first = data.draw(st.integers(0, len(bounds) - 2))
        kept = samples.span(slice(*bounds[first : first + 2]))
        if data.draw(st.booleans()):
            first, last = sorted(data.draw(st.tuples(numbers, numbers)))
            scope, kept = samples.span(slice(first, last + 1)), None


@given(SEGMENTS, st.integers(0, 30_000))
def test_pages_hold_every_sample_once_and_show_every_visit(segments, gap):
    codes = spelled(*segments)
    index = np.arange(len(codes))
    samples = Samples(START + index * SAMPLE_NS + (index >= gap) * 3 * utc.HOUR)
    bounds = cut(samples, codes)
    assert (bounds[0], bounds[-1]) == (0, len(codes))
    first, stop = (edges[1:-1] for edges in runs(codes))
    for begin, end in pairwise(bounds):
        assert 0 < end - begin <= 9600
        assert not begin < gap < end
        visits = (stop - first)[(first >= begin) & (first < end) & (codes[first] != UNK)]
        assert end - begin <= PIXELS or (visits * PIXELS >= LEAST_PIXELS * (end - begin - 1)).all()


@given(SEGMENTS, st.integers(0, 100))
def test_opening_mending_and_checking_a_page_moves_no_page(segments, chosen):
    codes = spelled(*segments)
    samples = samples_of(len(codes))
    bounds = cut(samples, codes)
    first, stop = list(pairwise(bounds))[chosen % (len(bounds) - 1)]
    marks = painted(len(codes), (slice(first + 5, first + 7), MSP))
    marks.codes[:stop] = np.where(marks.painted, marks.codes, codes)[:stop]
    assert cut(samples, codes, marks) == bounds
    assert cut(samples, codes, marks, kept=samples.span(slice(first, stop))) == bounds


def test_the_open_page_stays_when_predictions_come_before_it():
    samples, blank = samples_of(30_000), np.full(30_000, UNLABELLED, np.int8)
    assert cut(samples, blank)[:3] == [0, 9600, 19_200]
    codes = spelled((SW, 3000), (MSH, 4), (SW, 26_996))
    assert 9600 not in cut(samples, codes)
    assert {9600, 19_200} <= {*cut(samples, codes, kept=samples.span(slice(9600, 19_200)))}
    assert cut(samples, codes, scope=samples.span(slice(5000, 6000))) == [5000, 6000]
    assert cut(samples_of(0), blank[:0]) == [0]


def test_a_short_visit_in_imported_labels_shortens_its_page():
    codes, labels = spelled((SW, 9000)), spelled((SW, 3000), (MSH, 4), (SW, 5996))
    bounds = cut(samples_of(9000), codes, replace(painted(9000), codes=labels))
    [length] = [b - a for a, b in pairwise(bounds) if a <= 3000 < b]
    assert length <= 4 * PIXELS / LEAST_PIXELS + 1


def test_spots_mark_doubt_novelty_missed_visits_skips_and_disagreements():
    count, samples = 9000, samples_of(9000)
    predictions = predicted(spelled((SW, 3000), (MSH, 6000)))
    predictions.probability[1000:1100] = [0.6, 0.4, 0, 0]
    predictions.novelty[[*range(2000, 2010), *range(2012, 2020), 2500]] = 2
    flux = np.full((count, 32), 1e5, np.float32)
    flux[3000:] = 1e7
    flux[4094:4098] = flux[7500:7504] = 1e5
    marks = painted(count, (slice(7000, 8000), IF))
    marks.codes[5000:5040] = SW
    skipped, compared = np.zeros(count, bool), np.full(count, UNLABELLED, np.int8)
    skipped[6000:6010] = skipped[7000:7010] = True
    compared[7100:7110] = MSP
    basis = samples, propose(samples, predictions), replace(marks, skipped=skipped)
    spots = find_spots(
        *basis, sudden_changes(flux), compared, unfamiliar_above(predictions.novelty)
    )
    expected = {
        Reason.DOUBTFUL: (1000, 1100),
        Reason.UNFAMILIAR: (2000, 2020),
        Reason.SUDDEN: (4094, 4098),
        Reason.DISAGREEMENT: (5000, 5040),
        Reason.SKIPPED: (6000, 6010),
        Reason.COMPARED: (7100, 7110),
    }
    assert spots["reason"].tolist() == [*expected]
    for spot, (first, stop) in zip(spots, expected.values(), strict=True):
        part = samples.within(spot["start"], spot["stop"])
        assert first - 6 <= part.start <= first < stop <= part.stop <= stop + 6
    assert spots["code"][[3, 5]].tolist() == [MSH, MSP]


def test_checking_keeps_each_labels_origin_times_and_crossings(project):
    samples = samples_of(600)
    proposals = propose(samples, predicted(spelled(*[(SW, 75), (MSH, 75)] * 4)))
    editor = LabelEditor(project.labels, 1, samples)
    accepting = acceptor(project, editor, proposals)
    accepting.accept(slice(0, 200), "In bulk")
    start, stop = samples.epoch[[230, 280]] + 1234
    theirs = Provenance(Origin.IMPORTED, "ada.csv", "Ada", "2020-01-01T00:00:00")
    editor.write(intervals(np.array([start]), np.array([stop]), MSH), [theirs], "Import")
    editor.paint(slice(320, 340), IF, "Paint")

    def crossings():
        return [c.time for c in find_crossings(1, samples, proposals, editor.codes).found]

    before, stroke = crossings(), editor.provenance_id[330]
    assert accepting.check(slice(100, 500), "Check")
    assert np.flatnonzero(editor.checked()).tolist() == [*range(100, 500)]
    assert crossings() == before
    assert editor.provenance_id[330] == stroke
    in_bulk, imported, proposed = (
        editor.store.provenance[n] for n in editor.provenance_id[[150, 250, 450]]
    )
    assert imported == replace(theirs, checked=True)
    assert (start, stop) in project.labels.intervals(1)[["start", "stop"]].tolist()
    for each in (in_bulk, proposed):
        assert (each.origin, each.source, each.model) == (
            Origin.ACCEPTED,
            str(MODEL),
            MODEL.short_hash,
        )
    assert not accepting.check(slice(100, 500), "Again")
    project.history.undo()
    assert np.flatnonzero(editor.checked()).tolist() == [*range(320, 340)]
