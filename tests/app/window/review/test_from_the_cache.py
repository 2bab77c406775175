"""The window keeps little in memory, and reads the rest from the cache."""

import shutil

import pytest

from labeler import cache, folders, utc
from labeler.archive.samples import Samples
from labeler.arrays import runs
from labeler.classes import MSH, UNLABELLED
from labeler.review import assessment


def shown(person):
    review, crossings = person.window.review, person.window.crossings.state
    proposals = review.state.proposals
    arrays = proposals.codes, proposals.doubt[:], review.state.spots, review.controller.pages
    return [each.tolist() for each in arrays], repr(crossings.search)


@pytest.mark.parametrize("minutes", [2, 7, 23])
def test_results_are_the_same_wherever_days_end(open_window, predicted_pass, monkeypatch, minutes):
    whole = shown(first := open_window(predicted_pass[0]))
    first.window.close()
    shutil.rmtree(folders.cache() / "proposals")

    def days(samples):
        numbers = samples.epoch // (minutes * utc.MINUTE)
        return list(map(slice, *(edges.tolist() for edges in runs(numbers)), strict=True))

    monkeypatch.setattr(Samples, "days", property(days))
    person = open_window(predicted_pass[0])
    assert len(person.session.samples.days) > 2
    assert person.window.crossings.state.items
    assert shown(person) == whole


def test_reopening_takes_the_proposals_from_the_cache(open_window, predicted_pass, monkeypatch):
    computed = shown(first := open_window(predicted_pass[0]))
    first.window.close()
    monkeypatch.delattr(assessment, "propose")
    assert shown(open_window(predicted_pass[0])) == computed


def test_a_cache_that_is_cleared_under_the_window_costs_only_the_predictions(
    open_window, predicted_pass, monkeypatch
):
    monkeypatch.setattr("labeler.lazy_rows._PIECES_KEPT", 0)
    person = open_window(predicted_pass[0])
    before = shown(person)
    for kind in ("proposals", "joined predictions", "curves", "field means"):
        shutil.rmtree(folders.cache() / kind)
    assert shown(person) == before
    cache.trim(0)
    person.zoom_to(0, 200)
    person.press("3")
    person.drag(20, 40)
    person.window.grab()
    person.wait()
    assert (person.session.editor.codes[21:40] == MSH).all()
    assert (person.window.review.state.proposals.codes == UNLABELLED).all()
    assert not person.session.problems


def test_accepting_while_the_data_change_does_not_block_the_keys(open_window, predicted_pass):
    person, said = open_window(predicted_pass[0]), []
    person.session.status_message.connect(said.append)
    person.session.timeline_changed.emit()
    person.choose("Accept the view")
    assert "not ready" in said[-1]
    person.session.predictions_changed.emit()
    person.wait()
    person.press("Shift+A")
    assert (person.session.editor.codes != UNLABELLED).all()
