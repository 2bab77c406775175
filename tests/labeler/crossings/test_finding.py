from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK, UNLABELLED, RegionClass
from labeler.crossings.finding import find_crossings
from labeler.crossings.records import Kind, Source, Verdict
from labeler.crossings.verdicts import with_verdicts
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import propose
from tests.made_up import START, predicted, samples_of, spelled

SHOCK, PAUSE, NONE = Kind.BOW_SHOCK, Kind.MAGNETOPAUSE, UNLABELLED


def search(labels=None, model=None, gap_before=None, classes=DEFAULT_CLASSES, **more):
    labels = spelled(*labels) if labels else None
    predictions = predicted(spelled(*model)) if isinstance(model, list) else model
    samples = samples_of(len(labels if model is None else predictions.model), gap_before)
    predictions = predictions or Predictions.on(samples, (), classes)
    return find_crossings(1, samples, propose(samples, predictions), labels, **more)


def found(*arguments, **more):
    crossings = search(*arguments, **more).crossings
    return [((c.time - START) / SAMPLE_NS, c.kind, c.direction) for c in crossings]


def test_kinds_and_directions():
    path = [(code, 10) for code in (SW, IF, MSH, MSP, MSH, SW, MSP)]
    expected = [(20, SHOCK, 1), (30, PAUSE, 1), (40, PAUSE, -1), (50, SHOCK, -1)]
    assert found(path) == found(model=path) == expected


def test_short_unknown_stretches_are_bridged_but_no_gap():
    [crossing] = search([(SW, 10), (UNK, 20), (MSH, 10)]).crossings
    times = np.array([crossing.earliest, crossing.time, crossing.latest])
    assert ((times - START) / SAMPLE_NS).tolist() == [9.5, 20, 30.5]
    assert (crossing.source, crossing.confidence) == (Source.LABELS, 1)
    assert not found([(SW, 10), (UNK, 70), (MSH, 10)])
    assert not found([(SW, 10), (UNK, 4), (SW, 10)])
    assert not found([(SW, 10), (UNK, 4), (MSH, 10)], gap_before=12)
    assert not found(model=[(SW, 10), (MSH, 10)], gap_before=10)


def test_inside_unknown_labels_the_model_places_the_crossing():
    assert found([(SW, 10), (UNK, 20), (MSH, 10)], [(SW, 14), (MSH, 26)])[0][0] == pytest.approx(
        14, abs=0.5
    )


def test_labels_overrule_the_model_and_their_seam_is_no_crossing():
    assert not found([(SW, 60)], [(SW, 20), (MSH, 20), (SW, 20)])
    assert not found([(NONE, 20), (MSH, 20), (NONE, 20)], [(SW, 60)])
    assert not found([(NONE, 20), (UNK, 3), (MSH, 37)], [(SW, 60)])
    assert found([(SW, 20), (NONE, 2), (MSH, 38)], [(SW, 60)])[0][1:] == (SHOCK, 1)


def test_accepting_one_side_of_a_crossing_keeps_it():
    [crossing] = search([(SW, 32), (NONE, 28)], [(SW, 30), (MSH, 30)]).crossings
    assert (crossing.time, crossing.source) == (START + 32 * SAMPLE_NS, Source.MODEL)


def test_own_classes_count_as_their_parent():
    classes = (*DEFAULT_CLASSES, RegionClass(9, "PS", "Plasma sheet", "#000000", "6", MSP))
    assert found([(MSH, 5), (9, 5), (MSP, 5)], classes=classes) == [(5, PAUSE, 1)]


def test_mixed_regions_and_the_intervals_searched():
    predictions = predicted(spelled((MSH, 40)))
    predictions.probability[[5, 10, 11, 12]] = [0, 0, 0.45, 0.55]
    result = search(model=predictions, gap_before=30)
    [region] = result.mixed
    assert (region.start, region.classes) == (START + 10 * SAMPLE_NS, ("MSP", "MSH"))
    steps = [((a - START) // SAMPLE_NS, (b - START) // SAMPLE_NS) for _, a, b in result.searched]
    assert steps == [(0, 30), (32, 42)]


def test_a_verdict_keeps_its_time_and_stands_for_its_own_crossing_only():
    def with_edge_at(edge):
        return search([(SW, edge), (MSH, 2), (SW, 2), (MSH, 50)]).found

    rejected = replace(with_edge_at(20)[0], verdict=Verdict.REJECTED)
    for edge, standing in ((23, 2), (40, 3)):
        first, *others = with_verdicts(with_edge_at(edge), [rejected])
        assert first is rejected
        assert [each.stands for each in others] == [True] * standing


SEGMENTS = st.lists(
    st.tuples(st.sampled_from([SW, IF, MSH, MSP, UNK]), st.integers(1, 9)), min_size=1, max_size=12
)


@given(SEGMENTS, st.integers(1, 60))
def test_the_list_is_what_a_walk_along_the_labels_gives(segments, gap_before):
    expected, last = [], None
    for index, code in enumerate(spelled(*segments)):
        last = None if index == gap_before else last
        if code != UNK:
            side = max(int(code) - 1, 0)
            if last and abs(side - last[1]) == 1 and index - last[0] <= 67:
                expected.append((PAUSE if side + last[1] == 3 else SHOCK, side - last[1]))
            last = index, side
    crossings = search(segments, gap_before=gap_before).crossings
    assert [(c.kind, c.direction) for c in crossings] == expected
    assert all(c.earliest <= c.time <= c.latest for c in crossings)
