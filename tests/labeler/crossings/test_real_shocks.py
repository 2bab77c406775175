from benchmarks.crossings import against_lalti, lalti_list, real_searches
from labeler.crossings.events import grouped


def test_no_listed_shock_is_lost_and_the_ragged_pass_takes_few_verdicts(real_data):
    searches = real_searches(real_data)
    assert against_lalti(searches, lalti_list(real_data)) == []
    ragged = searches["2018-12-10"]
    assert len(ragged.crossings) > 20 >= len(ragged.events) + len(grouped(ragged.transients))
