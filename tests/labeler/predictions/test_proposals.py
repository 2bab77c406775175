from itertools import permutations

import numpy as np
import pytest

from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import likeliest_change, propose
from labeler.predictions.smoothing import posterior
from tests.made_up import predicted, samples_of, spelled

NEIGHBOURS = [*permutations((SW, IF, MSH), 2), (MSH, MSP), (MSP, MSH)]


def proposed(codes, gap_before=None, **how):
    return propose(samples_of(len(codes), gap_before), predicted(codes, **how)).codes


def test_groups_of_passes_give_what_the_whole_gives(monkeypatch):
    random = np.random.default_rng(0)
    predictions = predicted(np.repeat(random.integers(0, 4, 900), random.integers(1, 9, 900)))
    number = np.arange(len(predictions.model))
    passes = Samples(number * SAMPLE_NS + number // 700 * utc.HOUR)
    whole = propose(passes, predictions)
    monkeypatch.setattr("labeler.archive.samples._GROUP_LENGTH", 3 * utc.HOUR)
    passes = Samples(passes.epoch)
    assert len(passes.groups_of_passes) > 2
    grouped = propose(passes, predictions)
    assert np.array_equal(grouped.codes, whole.codes)
    assert grouped.doubt == pytest.approx(whole.doubt)


def test_the_blocks_give_what_one_long_chain_gives():
    random = np.random.default_rng(0)
    evidence = random.uniform(0.1, 1, (3, 1500)).astype(np.float32)
    fresh = random.random(1500) < 0.003
    switching = np.where(np.eye(3), 1, 0.02)
    past, future = np.ones((2, 1500, 3))
    for n in range(1, 1500):
        if not fresh[n]:
            past[n] = switching @ (belief := past[n - 1] * evidence[:, n - 1]) / belief.sum()
        if not fresh[-n]:
            future[-n - 1] = switching @ (belief := future[-n] * evidence[:, -n]) / belief.sum()
    exact = past * future * evidence.T
    exact /= exact.sum(axis=1, keepdims=True)
    assert pytest.approx(exact, abs=1e-3) == posterior(evidence, switching, fresh).T


@pytest.mark.parametrize("sure", [0.92, 1.0])
@pytest.mark.parametrize(("outer", "inner"), NEIGHBOURS)
def test_four_clear_samples_survive_and_two_do_not(outer, inner, sure):
    visit = spelled((outer, 382), (inner, 4), (outer, 50))
    assert proposed(visit, sure=sure).tolist() == visit.tolist()
    assert set(proposed(spelled((outer, 50), (inner, 2), (outer, 50)), sure=sure)) == {outer}


def test_regions_that_do_not_adjoin_need_more_evidence():
    assert MSP not in proposed(spelled((SW, 50), (MSP, 5), (SW, 50)))
    assert MSP in proposed(spelled((SW, 50), (MSP, 12), (SW, 50)))


def test_nothing_is_carried_across_a_gap():
    codes = spelled((SW, 50), (MSH, 1), (SW, 1))
    assert proposed(codes)[50] == SW
    alone = propose(samples_of(51, gap_before=50), predicted(codes[:51])).codes
    assert alone.tolist() == codes[:51].tolist()


def test_mixed_samples_in_a_boundary_are_unknown_but_not_one_alone_elsewhere():
    predictions = predicted(spelled((SW, 50), (MSH, 50)), sure=0.9999)
    predictions.probability[[20, 49, 50, 51]] = [0.45, 0, 0.55, 0]
    codes = propose(samples_of(100), predictions).codes
    assert np.flatnonzero(codes == UNK).tolist() == [49, 50, 51]


def test_bad_samples_are_unknown_and_unpredicted_ones_get_nothing():
    predictions = predicted(spelled((MSH, 30)))
    predictions.valid[[5, *range(20, 30)]] = False
    predictions.model[20:], predictions.probability[20:] = -1, np.nan
    codes = propose(samples_of(30), predictions).codes
    assert codes.tolist() == spelled((MSH, 5), (UNK, 1), (MSH, 14), (UNLABELLED, 10)).tolist()
    for count in (0, 1):
        samples = samples_of(count)
        assert len(propose(samples, Predictions.on(samples)).codes) == count


def test_an_edge_snaps_to_a_change_within_reach_and_otherwise_stays():
    predictions = predicted(spelled((SW, 50), (MSH, 50)))
    assert [likeliest_change(predictions, edge, 6) for edge in (0, 30, 45, 56, 100)] == [
        0,
        30,
        50,
        50,
        100,
    ]
