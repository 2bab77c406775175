"""The index of a variable's blocks, in forms that cdflib's writer does not give."""

import struct

import numpy as np
import pytest

from labeler.archive.cdf import CdfFile, Damaged

NAME = "mms1_dis_dist_fast"


@pytest.fixture
def stored(files):
    """A file of five blocks, its values, its bytes, and where its index and blocks are."""
    psd = np.random.default_rng(0).integers(0, 2, (5, 32, 16, 32))
    path = files.distributions(psd, axes=("energy", "theta", "phi"))
    with CdfFile(path) as cdf:
        head = cdf._header(NAME).head_vxr
        offsets, _, _ = cdf._cdf.whole_blocks(head)
    return path, psd, bytearray(path.read_bytes()), head, offsets


def test_a_single_record_may_have_an_index_of_its_own(stored):
    path, psd, content, head, offsets = stored
    entry = content.index(struct.pack(">q", offsets[2]), head)
    struct.pack_into(">q", content, entry, len(content))
    path.write_bytes(content + struct.pack(">qiqiiiiq", 44, 6, 0, 1, 1, 2, 2, offsets[2]))
    with CdfFile(path) as cdf:
        assert (cdf.read(NAME) == psd).all()


def test_an_index_that_leads_back_to_itself_is_read_once(stored):
    path, psd, content, head, _ = stored
    struct.pack_into(">q", content, head + 12, head)
    path.write_bytes(content)
    with CdfFile(path) as cdf:
        assert np.array_equal(cdf.read(NAME), psd)


@pytest.mark.parametrize("size", [-1, 0, 13, 2**60])
def test_a_block_of_a_wrong_size_spoils_no_other(stored, size):
    path, psd, content, _, offsets = stored
    struct.pack_into(">q", content, offsets[2], size)
    path.write_bytes(content)
    with CdfFile(path) as cdf:
        with pytest.raises(Damaged):
            cdf.read(NAME)
        assert (cdf.read(NAME, 0, 2) == psd[:2]).all()
        assert (cdf.read(NAME, 3) == psd[3:]).all()
