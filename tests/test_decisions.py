"""A person's decisions stay put, on a real ragged shock, through Python and the commands."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import classifier
import labeler
from classifier.models.catalogue import choose
from classifier.workflows.plotting import subject_of
from classifier.workflows.proposals import propose_range
from labeler.project.project import Project
from labeler.selection.arguments import span

DAY = "2018-12-10 "
STROKES = (DAY + "05:48:13", DAY + "05:55:19"), (DAY + "06:20:01", DAY + "06:23:54")


@pytest.fixture
def project(real_data, tmp_path):
    return labeler.new_project(tmp_path / "project", real_data / "passes" / "2018-12-10")


def outside(table, ranges):
    for start, stop in ranges:
        table = table[(table.index <= start) | (table.index >= stop)]
    return table


def test_a_stroke_removes_only_the_reviewed_crossings_under_it(project):
    classifier.give_verdict(project, classifier.find_crossings(project), "confirmed")
    confirmed = classifier.find_crossings(project)
    assert set(confirmed["verdict"]) == {"confirmed"}
    told = [labeler.paint(project, *stroke, "IF") for stroke in STROKES]
    left, kept = classifier.find_crossings(project), outside(confirmed, STROKES)
    own = np.s_[:, :"time_set_by_hand"]  # Events, visits and windows depend on the neighbours.
    pd.testing.assert_frame_equal(left[left["verdict"] == "confirmed"].loc[own], kept.loc[own])
    removed = [len(confirmed) - len(outside(confirmed, [stroke])) for stroke in STROKES]
    assert sum(removed) > 0
    assert all(f"removing {n} reviewed" in t for n, t in zip(removed, told, strict=True) if n)
    labeler.undo(project), labeler.undo(project)
    pd.testing.assert_frame_equal(classifier.find_crossings(project), confirmed)


def test_accepting_and_painting_elsewhere_leave_the_list_and_the_figure_alike(project, run):
    before = classifier.find_crossings(project)
    status, said, _ = run("accept", project, "--start", DAY + "05:00", "--stop", DAY + "07:00")
    assert (status, "not checked" in said) == (0, True)
    counts = labeler.statistics(project).sum(numeric_only=True)
    assert 1000 < counts["accepted"] <= 1600
    assert counts["checked"] == 0
    assert classifier.accept(project, DAY + "05:00", DAY + "07:00").accepted == 0
    assert classifier.find_crossings(project).index.equals(before.index)

    labeler.paint(project, DAY + "04:00", DAY + "05:40", "MSH")
    later = DAY + "06:30", DAY + "07:50"
    listed = classifier.find_crossings(project, *later)
    assert listed.index.equals(before.loc[later[0] : later[1] + ":00"].index)
    classifier.export(project, project / "list.csv", *later, crossings=True)
    exported = pd.read_csv(project / "list.csv")
    assert list(exported)[1:] == list(listed)[1:]
    assert len(exported) == len(listed) > 1
    with Project(project) as opened:
        start, stop = span(*later)
        proposed = propose_range(opened, opened.archive(), 1, (start, stop), choose(None, opened))
        drawn = [each.time for each in subject_of(proposed, opened.classes).crossings]
    assert [time for time in drawn if start <= time < stop] == listed["epoch_tt2000"].tolist()


def test_a_verdict_needs_a_crossing(project):
    with pytest.raises(labeler.LabelerError, match="no crossing within 30 s"):
        classifier.give_verdict(project, DAY + "09:00", "rejected")
    first = classifier.find_crossings(project).index[0]
    classifier.give_verdict(project, first + pd.Timedelta(seconds=2), "rejected")
    assert first not in classifier.find_crossings(project).index
    classifier.give_verdict(project, [first], "unreviewed")
    assert first in classifier.find_crossings(project).index


@pytest.mark.parametrize("kind", [{}, {"events": True}, {"transients": True}])
def test_one_row_takes_a_verdict_as_a_table_of_it_does(project, kind):
    found = classifier.find_crossings(project, **kind)
    classifier.give_verdict(project, found.iloc[[1]], "rejected")
    expected = classifier.find_crossings(project, **kind)
    labeler.undo(project)
    classifier.give_verdict(project, found.iloc[1], "rejected")
    assert not expected.equals(found)
    pd.testing.assert_frame_equal(classifier.find_crossings(project, **kind), expected)


def test_accepting_for_two_spacecraft_is_one_step(real_data, tmp_path):
    files = list((real_data / "archive").rglob("*dis-moms_20151016*.cdf"))
    project = labeler.new_project(tmp_path / "two", files)
    done = classifier.accept(project)
    counts = pd.concat(labeler.statistics(project, probe=probe) for probe in (1, 2))
    assert done.accepted == counts["accepted"].sum()
    assert done.unlabelled == counts.loc[counts["label"] == "unlabelled", "samples"].sum()
    assert set(labeler.read_labels(project)["probe"]) == {1, 2}
    labeler.undo(project)
    assert labeler.read_labels(project).empty


@pytest.mark.parametrize("suffix", ["csv", "txt", "xml", "json"])
def test_a_list_with_no_crossing_reads_back(project, run, tmp_path, suffix):
    path = tmp_path / f"none.{suffix}"
    assert run("crossings", project, "-o", path, "--stop", DAY + "04:05")[0] == 0
    assert labeler.read_crossings(path).empty


def test_a_transient_needs_data(project):
    with pytest.raises(labeler.LabelerError, match="no ion samples in that range"):
        classifier.mark_transient(project, "2018-12-11 04:30", "2018-12-11 04:31")
    with pytest.raises(labeler.LabelerError, match="no usable MMS3"):
        classifier.mark_transient(project, DAY + "04:30", DAY + "04:31", probe=3)
    assert labeler.undo(project) is None


def test_the_hot_cores_are_transients_and_any_range_gives_the_rows_of_the_whole(project):
    transients = classifier.find_crossings(project, transients=True)
    for clock in ("04:10:30", "04:19:10", "04:41:15", "05:23:40"):
        time = pd.Timestamp(DAY + clock, tz="UTC")
        assert ((transients["start"] < time) & (transients["stop"] > time)).sum() == 1
    whole = classifier.find_crossings(project).drop(columns="event")
    assert len(whole.loc[DAY + "07:26" : DAY + "07:29"]) == 2  # A true visit, of two minutes.
    cuts = [DAY + clock for clock in ("00:00", "06:21:30", "08:00", "08:00:01", "09:47", "23:00")]
    parts = [classifier.find_crossings(project, *pair) for pair in pairwise(cuts)]
    joined = pd.concat([part for part in parts if len(part)]).drop(columns="event")
    pd.testing.assert_frame_equal(joined, whole)
