import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.training.sampling import balanced, held_out
from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import IF, MSH, SW, UNK, UNLABELLED
from labeler.ions import SAMPLE_NS

OWN = 7


def times(count):
    return utc.parse("2017-11-01") + np.arange(count) * SAMPLE_NS


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from([SW, IF, MSH, OWN, UNK, UNLABELLED]), st.integers(1, 3000)),
        min_size=1,
        max_size=12,
    )
)
def test_every_class_gets_its_quota_and_every_segment_a_say(segments):
    kinds, lengths = zip(*segments, strict=True)
    codes = np.repeat(np.array(kinds, np.int8), lengths)
    drawn = balanced(Samples(times(len(codes))), codes, 1000, np.random.default_rng(0))
    assert (np.diff(drawn) > 0).all()
    assert (codes[drawn] >= 0).all()
    present = {kind for kind in kinds if kind >= 0}
    for code in present:
        expected = min(1000 / len(present), np.count_nonzero(codes == code))
        assert np.count_nonzero(codes[drawn] == code) == pytest.approx(expected, abs=40)
    for stop, (kind, length) in zip(np.cumsum(lengths), segments, strict=True):
        if kind >= 0 and length > 100:
            assert ((drawn >= stop - length) & (drawn < stop)).any()


@pytest.mark.parametrize(("count", "unit"), [(200_000, utc.DAY), (16_000, 2 * utc.HOUR)])
def test_validation_takes_whole_stretches_with_every_class(count, unit):
    epoch, codes = times(count), (np.arange(count) // 300 % 4).astype(np.int8)
    held, _ = held_out(epoch, codes, np.random.default_rng(0))
    stretch = (epoch - epoch[0]) // unit
    assert not {*stretch[held]} & {*stretch[~held]}
    assert all(0.08 <= held[codes == code].mean() <= 0.4 for code in range(4))


def test_a_few_minutes_are_split_at_one_point_in_each_class():
    held, how = held_out(times(100), np.repeat(np.int8([SW, MSH]), 50), np.random.default_rng(0))
    assert np.flatnonzero(held).tolist() == [*range(40, 50), *range(90, 100)]
    assert "last fifth" in how
