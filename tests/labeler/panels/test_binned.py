from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labeler.archive.samples import Samples
from labeler.ions import SAMPLE_NS
from labeler.lazy_rows import LazyRows
from labeler.panels.binned import Binned, reduced
from labeler.panels.columns import Columns, even_edges
from labeler.panels.curves import RowCurves


def with_gaps(random, count):
    steps = np.where(random.random(count) < 0.002, random.integers(2, 3000, count), 1)
    return Samples(np.cumsum(steps) * SAMPLE_NS)


@given(st.integers(0, 2**32), st.integers(1, 60_000), st.integers(1, 300), st.booleans())
def test_close_and_exact_views_are_exact_and_wide_ones_lose_nothing(seed, count, width, exact):
    random = np.random.default_rng(seed)
    samples, values = with_gaps(random, count), random.integers(0, 1000, count)
    columns = Columns(samples, even_edges(*samples.span(slice(None)), width), exact=exact)
    highest = Binned(samples, values, partial(reduced, np.maximum)).over(columns, -1)
    own = np.array(
        [values[a:b].max(initial=-1) for a, b in zip(columns.first, columns.last, strict=True)]
    )
    if exact or count <= 30 * width:
        assert highest.tolist() == own.tolist()
    assert ((highest >= 0) == columns.filled).all()
    # A bin is drawn where it begins, so a value may lie one column early.
    assert (np.maximum(highest, np.roll(highest, 1)) >= own).all()


def test_a_wide_view_reads_nothing_again_and_nothing_crosses_a_gap():
    epoch = np.r_[:50_010, 70_000:120_000] * SAMPLE_NS
    values, reads = np.where(epoch < 60_000 * SAMPLE_NS, 1, 2).astype(np.float32)[:, None], []
    values[31_300] = 90

    def take(rows):
        reads.append(rows)
        return values[rows]

    curves = RowCurves(Samples(epoch), LazyRows(len(epoch), take))
    columns = Columns(curves.rows, even_edges(0, 120_000 * SAMPLE_NS, 120))
    curves.envelope(columns)
    reads.clear()
    low, high = curves.envelope(columns)
    assert not reads
    level = np.repeat([1, np.nan, 2], [51, 19, 50])
    np.testing.assert_array_equal(low, np.column_stack([level, level]))
    np.testing.assert_array_equal(high[:, 1], level)
    assert np.flatnonzero(high[:, 0] > level).tolist() == [31]
