"""The window works by days and by groups of passes. No result may depend on where those end."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import MSH, SW
from labeler.crossings.records import Verdict
from labeler.crossings.search import search_samples
from labeler.labels.intervals import INTERVAL, Origin, Provenance, covering
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.review import assessment, project_crossings
from labeler.review.assessment import Assessor, Basis
from labeler.review.pages import EVERYTHING, PageCutter, cut_pages
from labeler.review.project_crossings import ProjectSearch
from tests.labeler.crossings.made_up_pass import CORE, EDGE, INSIDE, MIXED, SHEATH, WIND, made_up
from tests.made_up import crossing_at, timeline_of

TRANSIENT = (WIND, 120), (EDGE, 2), (CORE, 8), (EDGE, 2), (WIND, 120)
PLASMAS = st.tuples(st.sampled_from([WIND, SHEATH, INSIDE, MIXED]), st.integers(1, 30))


def passes(segments, gaps):
    """A timeline and its predictions, with two days missing before each of some samples."""
    observed, proposals = made_up(*segments)
    number = np.arange(len(observed.samples))
    epoch = observed.samples.epoch + 2 * utc.DAY * np.searchsorted(sorted(gaps), number, "right")
    names = "tables_ev", "table", "flux", "moments", "computed", "field"
    timeline = replace(timeline_of(Samples(epoch)), **{n: getattr(observed, n) for n in names})
    vars(timeline)["field_means"] = observed.field_means
    return timeline, proposals.predictions


def everything(assessor, search, cutter, predictions, project):
    basis = Basis(predictions, transients=project.transients.of(1))
    snapshot = project.review.snapshot(project.labels, 1)
    found = assessor.assess(basis, snapshot, np.empty(0, INTERVAL))
    pages = cutter.cut(found.visits, EVERYTHING, None)
    assert pages.tolist() == cut_pages(cutter.samples, found.visits).tolist()
    arrays = found.proposals.codes, found.proposals.doubt[:].round(4), *found.visits, pages
    spots = found.spots[["start", "stop", "reason", "code"]]
    return [each.tolist() for each in (*arrays, spots)], repr(search.prepare(project)())


def followers(timeline, predictions):
    assessor = Assessor(timeline)
    search = ProjectSearch(timeline, assessor.proposals(Basis(predictions)))
    return assessor, search, PageCutter(timeline.samples), predictions


@settings(max_examples=40)
@given(st.lists(PLASMAS, min_size=3, max_size=12), st.data())
def test_groups_and_edits_give_what_one_search_of_everything_gives(tmp_path_factory, plasmas, data):
    segments = [*plasmas, *TRANSIENT]
    edges = np.cumsum([count for _, count in plasmas]).tolist()
    # Gaps, strokes and changes of plasma lie close together, where they could act on each other.
    near = st.builds(lambda a, b: max(a + b, 0), st.sampled_from(edges), st.integers(-4, 4))
    gaps = data.draw(st.sets(near, min_size=1, max_size=4))
    with patch("labeler.archive.samples._GROUP_LENGTH", utc.DAY):
        timeline, predictions = passes(segments, gaps)
        grouped = followers(timeline, predictions)
    assert len(timeline.samples.groups_of_passes) == len(gaps - {0}) + 1
    with Project.create(tmp_path_factory.mktemp("project")) as project:
        editor = LabelEditor(project.labels, 1, samples := timeline.samples)
        everything(*grouped, project)
        for first, stop in data.draw(st.lists(st.tuples(near, near).map(sorted), max_size=5)):
            part, code = slice(first, stop + 1), data.draw(st.integers(-1, 3))
            match data.draw(st.sampled_from(["paint", "accept", "verdict", "transient"])):
                case "paint":
                    editor.paint(part, code, "Paint")
                case "accept":
                    editor.write(covering(samples, part, code), [Provenance(Origin.ACCEPTED)], "A")
                case "verdict":
                    project.verdicts.give([crossing_at(int(samples.epoch[first]))])
                case "transient":
                    project.verdicts.mark_transient(1, *samples.span(slice(first, first + 1)))
            with patch("labeler.archive.samples._GROUP_LENGTH", utc.LATEST):
                whole = followers(*passes(segments, gaps))
            assert everything(*grouped, project) == everything(*whole, project)


@pytest.mark.parametrize("edit", ["stroke", "verdict"])
def test_an_edit_redoes_only_its_own_group(tmp_path, monkeypatch, edit):
    monkeypatch.setattr("labeler.archive.samples._GROUP_LENGTH", utc.DAY)
    timeline, predictions = passes([(WIND, 50), (SHEATH, 50)] * 10, range(100, 1000, 100))
    grouped, searched, assessed = followers(timeline, predictions), [], []
    find_spots = assessment.find_spots

    def search(observed, *arguments, **named):
        searched.append(observed.samples.epoch[0])
        return search_samples(observed, *arguments, **named)

    def spots(samples, *arguments):
        assessed.append(samples.epoch[0])
        return find_spots(samples, *arguments)

    with Project.create(tmp_path) as project:
        editor = LabelEditor(project.labels, 1, timeline.samples)
        editor.paint(slice(0, 1000), SW, "Paint")
        project.verdicts.give(
            [replace(crossing_at(0, Verdict.REJECTED), position_re=(np.nan,) * 3)]
        )
        before = everything(*grouped, project)
        monkeypatch.setattr(project_crossings, "search_samples", search)
        monkeypatch.setattr(assessment, "find_spots", spots)
        if edit == "stroke":
            editor.paint(slice(320, 330), MSH, "Paint")
        else:
            project.verdicts.give([crossing_at(int(timeline.samples.epoch[320]))])
        assert everything(*grouped, project) != before
    own = [timeline.samples.epoch[300]]
    assert (searched, assessed) == (own, own if edit == "stroke" else [])
