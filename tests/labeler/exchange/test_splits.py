import cdflib
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import classifier
import labeler
from labeler import utc
from labeler.classes import DEFAULT_CLASSES, MSH, MSP, SW
from labeler.exchange.splits import describe_split, split_by_day

START, USUAL = utc.parse("2017-11-01"), (70, 15, 15)
DAYS = st.lists(st.lists(st.integers(-1, 3), min_size=1, max_size=9), min_size=1, max_size=12)


def laid_out(days):
    epoch = [
        START + d * utc.DAY + h * utc.HOUR for d, day in enumerate(days) for h in range(len(day))
    ]
    return np.array(epoch), np.concatenate(days).astype(np.int8)


@given(DAYS, st.sets(st.integers(0, 11), max_size=2), st.sampled_from([USUAL, (80, 0, 20)]))
def test_no_day_lies_in_two_sets_and_reserved_days_are_the_test_set(days, reserved, proportions):
    epoch, codes = laid_out(days)
    day = (epoch - START) // utc.DAY
    kept = np.isin(day, list(reserved))
    split = split_by_day(epoch, codes, proportions, kept)
    assert len(set(zip(day, split, strict=True))) == len(days)
    if kept.any():
        assert ((split == 2) == kept).all()
    else:
        assert len(set(split)) == min(len(days), np.count_nonzero(proportions))
        assert 0 in split


def test_days_keep_their_order_unless_a_set_would_lack_a_class():
    epoch, codes = laid_out([[SW] * 24] * 10)
    assert np.bincount(split_by_day(epoch, codes, (62, 20, 18), codes < 0)).tolist() == [
        144,
        48,
        48,
    ]
    epoch, codes = laid_out([[SW, MSH]] * 3 + [[SW, SW]] * 7)
    split = split_by_day(epoch, codes, USUAL, codes < 0)
    assert set(split[codes == MSH]) == {0, 1, 2}


def test_what_is_lacking_is_said():
    epoch, codes = laid_out([[SW, MSP, SW], [SW]])
    split = split_by_day(epoch, codes, USUAL, codes < 0)
    train, validation, test = describe_split(epoch, codes, split, USUAL, DEFAULT_CLASSES)
    assert ("lacks" in train, "too few days" in validation) == (False, True)
    assert test.endswith("It lacks MSP.")


def test_real_passes_are_split_by_day_and_carry_what_their_files_have(real_data, tmp_path):
    project = labeler.new_project(tmp_path / "project", real_data / "passes")
    labeler.paint(project, "2017-01-01", "2023-01-01", "MSH")
    assert labeler.reserve_days(project, "2019-01-05") == ["2019-01-05"]
    [path] = classifier.export(project, tmp_path / "set.cdf", format="dataset")
    cdf = cdflib.CDF(path)
    days, split = utc.days(cdf.varget("Epoch")), cdf.varget("split")
    assert len(set(zip(days.tolist(), split, strict=True))) == len(set(days.tolist()))
    assert set(days[split == 2].astype(str)) == {"2019-01-05"}
    assert {"b", "bx_gsm", "vz"} <= set(cdf.cdf_info().zVariables)
    assert not {"density", "x_gse_re"} & set(cdf.cdf_info().zVariables)
