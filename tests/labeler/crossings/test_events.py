from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.crossings.events import related
from labeler.crossings.records import Verdict
from labeler.crossings.search import search_samples
from labeler.ions import SAMPLE_NS
from tests.labeler.crossings.made_up_pass import INSIDE, SHEATH, WIND, catalogue, made_up
from tests.made_up import START

RAGGED = (WIND, 20), (SHEATH, 20), (WIND, 5), (SHEATH, 200), (WIND, 30), (SHEATH, 9), (INSIDE, 9)


def visits(search):
    return [each.visit and round(each.visit / SAMPLE_NS) for each in search.crossings]


def test_close_crossings_of_one_boundary_share_an_event():
    search = catalogue(*RAGGED)
    assert [each.event for each in search.crossings] == [1, 1, 1, 2, 2, 3]
    assert [len(event) for event in search.events] == [3, 2, 1]
    assert visits(search) == [20, 5, 200, 30, 9, None]
    assert visits(catalogue(*RAGGED, gap_before=100))[2] is None


def test_the_shortest_visits_go_first_so_that_the_others_join_up():
    assert visits(catalogue(*RAGGED, shortest_visit=25 * SAMPLE_NS)) == [225, 30, 9, None]
    assert visits(catalogue(*RAGGED, shortest_visit=40 * SAMPLE_NS)) == [264, None]


def test_an_impossible_order_is_flagged_but_not_across_a_gap():
    rejected = [replace(catalogue(*RAGGED).found[3], verdict=Verdict.REJECTED)]
    search = catalogue(*RAGGED, verdicts=rejected)
    assert [each.impossible_order for each in search.crossings] == [*[False] * 3, True, False]
    assert visits(search)[2] is None
    apart = catalogue((WIND, 9), (SHEATH, 9), (WIND, 9), (SHEATH, 9), gap_before=18)
    assert [(c.direction, c.impossible_order) for c in apart.crossings] == [(1, False)] * 2


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from([WIND, SHEATH, INSIDE]), st.sampled_from([5, 30, 120, 1500])),
        min_size=3,
        max_size=14,
    ),
    st.integers(1, 3000),
    st.lists(st.integers(0, 3000), min_size=2, max_size=2, unique=True),
    st.sampled_from([0, utc.MINUTE, 20 * utc.MINUTE]),
)
def test_a_range_gives_the_rows_of_the_whole(segments, gap_before, ends, shortest):
    whole = search_samples(*made_up(*segments, gap_before=gap_before))
    start, stop = (START + end * SAMPLE_NS for end in sorted(ends))
    searcher = Searcher(start, stop, shortest_visit=shortest)
    part = searcher.by_month(lambda *_: whole, {1: [START]})
    expected = related(whole, shortest_visit=shortest).within(start, stop)

    def rows(search):
        events = [search.crossings, *search.events]
        return [[replace(each, event=0) for each in event] for event in events]

    assert rows(part) == rows(expected)
