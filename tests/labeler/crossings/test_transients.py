from dataclasses import replace

import numpy as np
import pytest

from labeler.classes import IF, MSH, UNK, UNLABELLED
from labeler.crossings.records import Transient, Verdict
from labeler.crossings.transients import proposing_transients
from labeler.ions import SAMPLE_NS
from tests.labeler.crossings.made_up_pass import (
    CORE,
    EDGE,
    SHEATH,
    WEAK_CORE,
    WIND,
    catalogue,
    made_up,
)
from tests.made_up import START

ANOMALY = (WIND, 150), (EDGE, 2), (CORE, 10), (SHEATH, 3), (EDGE, 1), (WIND, 150)
SPAN = START + 150 * SAMPLE_NS, START + 166 * SAMPLE_NS


def counts(*segments, **more):
    search = catalogue(*segments, **more)
    return len(search.transients), len(search.crossings)


def test_a_hot_core_with_its_edges_is_one_interval_of_unk_and_no_shock():
    search = catalogue(*ANOMALY)
    [transient] = search.transients
    assert ((transient.start, transient.stop), search.crossings) == (SPAN, [])
    assert transient.values["b_min_nt"] == pytest.approx(np.sqrt(2))
    assert np.flatnonzero(made_up(*ANOMALY)[1].codes == UNK).tolist() == [*range(150, 166)]


@pytest.mark.parametrize(
    ("middle", "after", "expected"),
    [
        ((WEAK_CORE, 6), WIND, (1, 0)),
        ((SHEATH, 10), WIND, (0, 2)),
        ((CORE, 80), WIND, (0, 2)),
        ((CORE, 10), SHEATH, (0, 1)),
    ],
    ids=["too weak for sheath", "compressed", "too long", "no wind behind"],
)
def test_what_is_a_transient(middle, after, expected):
    assert counts((WIND, 150), middle, (after, 150)) == expected


def test_a_gap_beside_a_core_hides_what_lies_there():
    assert counts((WIND, 150), (CORE, 10), (WIND, 150), gap_before=160) == (0, 1)


def test_labels_of_sheath_and_confirmed_shocks_overrule_a_candidate():
    labels = np.full(316, IF, np.int8)
    assert counts(*ANOMALY, labels=labels) == (1, 0)
    labels[152:165] = MSH
    assert counts(*ANOMALY, labels=labels) == (0, 2)
    confirmed = replace(catalogue(*ANOMALY, labels=labels).found[0], verdict=Verdict.CONFIRMED)
    assert counts(*ANOMALY, verdicts=[confirmed]) == (0, 2)


def test_unmarking_brings_the_shocks_back_even_after_the_unk_was_accepted():
    unmarked = [Transient(1, *SPAN, Verdict.REJECTED)]
    observed, proposals = made_up(*ANOMALY)
    assert (proposing_transients(observed, proposals, unmarked).codes[153:164] == MSH).all()
    for labels in (None, proposals.codes):
        assert counts(*ANOMALY, labels=labels, decided=unmarked) == (0, 2)


def test_a_marked_visit_is_no_pair_of_shocks_whatever_its_labels():
    visit, marked = (
        ((WIND, 150), (SHEATH, 16), (WIND, 150)),
        [Transient(1, *SPAN, Verdict.CONFIRMED)],
    )
    observed, proposals = made_up(*visit)
    assert (proposing_transients(observed, proposals, marked).codes[150:166] == UNK).all()
    for labels in (np.full(316, UNLABELLED, np.int8), proposals.codes):
        assert counts(*visit, labels=labels, decided=marked) == (1, 0)
