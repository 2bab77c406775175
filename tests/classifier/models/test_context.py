"""The second stage on made-up evidence."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.bundle.context.passes import picked, with_only
from classifier.models.catalogue import choose
from classifier.models.evidence import REACH, Evidence
from labeler.archive.field_means import FieldMeans
from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import INPUT_NAMES, columns_of, verdicts

STAGE = choose().context
# Density, mean energy in keV, speed, and field strength.
PLASMA = np.array([(5, 0.9, 420, 5), (5, 1.1, 400, 5), (20, 0.6, 180, 25), (0.4, 6, 40, 45)])
each_input = pytest.mark.parametrize("inputs", INPUT_NAMES, ids=INPUT_NAMES.values())


def evidence_of(codes, sure=0.997):
    rng, codes = np.random.default_rng(0), np.asarray(codes)
    noise = np.where(codes == SW, 0.005, 0.08)[:, None] * rng.normal(size=(len(codes), 7))
    plasma = PLASMA[codes] * np.exp(noise[:, :4])
    probability = np.where(np.equal.outer(codes, range(4)), sure, (1 - sure) / 3).astype("f4")
    traits = np.column_stack([np.log(plasma[:, :2]), plasma[:, 2]]).astype("f4")
    vector = (plasma[:, 3:] * (0.58 + 2 * noise[:, 4:])).astype("f4")
    field = FieldMeans(vector, np.linalg.norm(vector, axis=1), np.zeros(len(codes), bool))
    return Evidence(10**18 + SAMPLE_NS * np.arange(len(codes)), probability, traits, field)


def classes_of(evidence, inputs):
    return verdicts(STAGE.probability(with_only(evidence, inputs)), columns_of(DEFAULT_CLASSES))


@each_input
@pytest.mark.parametrize(("one", "other"), [(SW, MSH), (IF, MSH), (MSH, MSP)])
def test_a_sudden_boundary_stays_where_it_is(one, other, inputs):
    codes = np.repeat([one, other, one], 300)
    assert classes_of(evidence_of(codes), inputs).tolist() == codes.tolist()


@each_input
@pytest.mark.parametrize(
    ("host", "guest"), [(SW, MSH), (IF, MSH), (MSH, IF), (MSH, MSP), (MSP, MSH)]
)
def test_a_visit_of_four_clear_samples_survives(host, guest, inputs):
    codes = np.repeat([host, guest, host], [300, 4, 300])
    assert classes_of(evidence_of(codes), inputs).tolist() == codes.tolist()


@each_input
def test_sheath_that_the_network_doubts_at_times_stays_sheath(inputs):
    evidence = evidence_of([MSH] * 900, sure=0.97)
    evidence.probability[np.arange(900) % 90 < 20] = [0, 0, 0.2, 0.8]
    assert set(classes_of(evidence, inputs)) == {MSH}


@each_input
@pytest.mark.parametrize("thinner", [1, 10])
def test_sheath_taken_for_magnetosphere_is_told_by_the_true_one_beside_it(thinner, inputs):
    codes = np.repeat([MSH, MSP], 200)
    evidence = evidence_of(codes)
    evidence.traits[:, 0] -= np.log(thinner)
    evidence.probability[codes == MSH] = [0, 0, 0.3, 0.7]
    assert classes_of(evidence, inputs)[:195].tolist() == [MSH] * 195


@each_input
def test_a_shallow_dip_in_the_sheath_is_no_visit_to_the_magnetosphere(inputs):
    evidence = evidence_of(np.repeat([MSH, MSP, MSH], [300, 20, 300]))
    evidence.traits[300:320, :2] = evidence.traits[:20, :2] + np.log([0.3, 1.5])
    assert MSP not in classes_of(evidence, inputs)


@each_input
def test_a_lasting_boundary_layer_is_unknown(inputs):
    evidence = evidence_of(np.repeat([MSH, MSP], [300, 400]))
    evidence.traits[300:400, :2] = 0.6 * evidence.traits[0, :2] + 0.4 * evidence.traits[-1, :2]
    classes = classes_of(evidence, inputs)
    assert [set(part) for part in (classes[:297], classes[300:400], classes[403:])] == [
        {MSH},
        {UNK},
        {MSP},
    ]


@each_input
def test_a_hot_core_amid_the_wind_is_unknown(inputs):
    evidence = evidence_of(np.repeat([IF, MSP, IF], [300, 10, 300]))
    evidence.field.strength_nt[:] = 4
    assert set(classes_of(evidence, inputs)[300:310]) == {UNK}


def test_a_compressed_magnetosphere_may_lie_minutes_from_the_wind():
    codes = np.repeat([SW, MSH, MSP, MSH, SW], [300, 15, 20, 15, 300])
    assert set(classes_of(evidence_of(codes), max(INPUT_NAMES))[316:334]) == {MSP}


@each_input
@pytest.mark.parametrize("other", [SW, MSP])
def test_the_middle_of_a_gradual_boundary_is_unknown(other, inputs):
    evidence = evidence_of(np.repeat([MSH, other], 300))
    ramp = np.arange(297, 303)
    evidence.traits[ramp] = np.linspace(evidence.traits[296], evidence.traits[303], 8)[1:-1]
    classes = classes_of(evidence, inputs)
    assert set(classes[299:301]) == {UNK}
    assert set(classes[:295]) == {MSH}
    assert set(classes[305:]) == {other}


@given(st.integers(0, 2**32), st.integers(0, 2900), st.integers(1, 100))
def test_nothing_beyond_the_reach_changes_a_bit(seed, first, count):
    rng = np.random.default_rng(seed)
    whole = evidence_of(np.repeat(rng.integers(0, 4, 300), 10), sure=0.9)
    whole.epoch[:] += np.cumsum(rng.choice([0, 3, 5000], 3000, p=[0.99, 0.009, 0.001])) * SAMPLE_NS
    for values in (whole.probability, whole.traits[:, 2], whole.field.strength_nt):
        values[rng.random(3000) < 0.03] = np.nan
    start, stop = whole.epoch[[first, first + count - 1]]
    near = np.flatnonzero((whole.epoch >= start - REACH) & (whole.epoch <= stop + REACH))
    part = STAGE.probability(picked([whole], near, whole.epoch[near]))[first - near[0] :][:count]
    valid = whole.inputs[first : first + count] > 0
    assert np.array_equal(part[valid], STAGE.probability(whole)[first : first + count][valid])
    assert part[valid].sum(axis=1) == pytest.approx(1, abs=1e-5)
