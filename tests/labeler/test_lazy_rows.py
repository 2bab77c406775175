import numpy as np
import pytest

from labeler.lazy_rows import LazyRows

WHOLE = np.arange(60, dtype=np.float32).reshape(20, 3)
BOUNDS = np.array([0, 1, 8, 9, 20])


def lazy(reads):
    def read(piece):
        reads.append(piece)
        return WHOLE[BOUNDS[piece] : BOUNDS[piece + 1]]

    return LazyRows.in_pieces(list(map(slice, BOUNDS, BOUNDS[1:], strict=False)), read, WHOLE)


@pytest.mark.parametrize(
    "key",
    [
        *np.s_[:, 3:12, -4:, 9:2, 15:99, ::-3, 8, -1],
        *(np.s_[:, 1], np.s_[4, 2], np.s_[[19, 0, 8, 8], 1:]),
        *(WHOLE[:, 0] % 2 == 0, np.array([[9, 2], [1, 17]]), np.empty(0, np.intp)),
    ],
)
def test_it_is_indexed_as_the_array(key):
    np.testing.assert_array_equal(lazy([])[key], WHOLE[key], strict=True)


def test_only_what_is_asked_for_is_read_and_only_once():
    rows = lazy(reads := [])
    rows[2:9], rows[[8, 3]]
    assert reads == [1, 2]
    with pytest.raises(IndexError):
        rows[20]
