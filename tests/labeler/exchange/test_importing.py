"""Importing, merging and comparing."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.crossings.records import Burst, Crossing, Kind, Source, Verdict
from labeler.errors import LabelerError
from labeler.exchange.agreement import Level, TrackAgreement
from labeler.exchange.contents import SampleLabels
from labeler.exchange.importing import ImportPlan
from labeler.exchange.references import References
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin, Provenance, intervals
from labeler.project import class_table
from labeler.project.notes import Note
from labeler.project.project import Project
from tests.made_up import crossing_at

DAY = utc.parse("2019-01-05")
LIST = "start,stop,label,note\n2019-01-05 01:00,2019-01-05 04:00,MSH,jets\n"


def paint(project, first, last, code, author="me", origin=Origin.PAINTED):
    edges = (np.array([DAY + hour * utc.HOUR]) for hour in (first, last))
    provenance = Provenance(origin, "", author, checked=origin == Origin.PAINTED)
    project.labels.write({1: intervals(*edges, code)}, [provenance], "Paint")


def hours(project, probe=1):
    store, tokens = project.labels, {each.code: each.token for each in project.classes}
    return [
        ((a - DAY) / utc.HOUR, (b - DAY) / utc.HOUR, tokens[code], store.provenance[made].author)
        for a, b, code, made in store.intervals(probe).tolist()
    ]


def notes(project):
    return [note.text for note in project.notes.within(1)]


def test_an_import_is_one_step_with_its_notes(project, text_file):
    paint(project, 0, 2, SW)
    project.notes.add([Note(1, DAY, DAY + 1, "mine")])
    before = hours(project)
    plan = ImportPlan.read(project, text_file(LIST))
    assert "Labelled differently here: 60.0 min painted." in plan.summary()
    assert hours(project) == before
    plan.into_labels(project)
    after = hours(project)
    assert [row[:3] for row in after] == [(0, 1, "SW"), (1, 4, "MSH")]
    project.history.undo()
    assert (hours(project), notes(project)) == (before, ["mine"])
    project.history.redo()
    assert (hours(project), notes(project)) == (after, ["mine", "jets"])
    assert "Nothing" in ImportPlan.read(project, text_file(LIST)).into_labels(project)
    project.history.undo()
    paint(project, 5, 6, SW)
    assert notes(project) == ["mine"]


def test_an_import_of_notes_alone_is_a_step_too(project, text_file):
    paint(project, 1, 4, MSH)
    painted = hours(project)
    ImportPlan.read(project, text_file(LIST)).into_labels(project)
    project.history.undo()
    assert (hours(project), notes(project)) == (painted, [])
    project.history.redo()
    assert (hours(project), notes(project)) == (painted, ["jets"])


def test_crossings_cannot_be_merged_into_labels(project, text_file):
    path = text_file("time,probe,kind,direction\n2019-01-05 01:00,1,bow_shock,1\n")
    with pytest.raises(LabelerError, match="lists crossings"):
        ImportPlan.read(project, path).merge(project)


def test_a_plan_is_refused_once_the_labels_have_changed(project, text_file):
    plan = ImportPlan.read(project, text_file(LIST))
    paint(project, 0, 2, SW)
    with pytest.raises(LabelerError, match="have changed"):
        plan.into_labels(project, overwrite=False)


def test_a_failure_at_the_end_leaves_nothing(project, text_file):
    text = f"start,stop,label,parent,note\n2019-01-05,2019-01-06,LOBE,MSP,{'x' * 20_000}\n"
    with pytest.raises(LabelerError, match="over the limit"):
        ImportPlan.read(project, text_file(text)).into_labels(project)
    assert (hours(project), project.classes) == ([], DEFAULT_CLASSES)


def test_a_kill_before_the_commit_leaves_nothing(run, tmp_path, text_file):
    run("new", folder := tmp_path / "killed")
    script = (
        "import os; from app.cli import main; from labeler.project.notes import Notes\n"
        "Notes.add = lambda *_: os._exit(9); main()"
    )
    command = [sys.executable, "-c", script, "import", folder, text_file(LIST)]
    assert subprocess.run(command, capture_output=True).returncode == 9
    with Project(folder, edit=True) as project:
        assert (hours(project), project.history.undoable) == ([], None)


def test_own_classes_come_along_by_token(run, project, tmp_path):
    with Project.create(tmp_path / "theirs") as theirs:
        lobe = class_table.add(theirs, "Lobe", MSP)
        sheet = class_table.add(theirs, "Plasma sheet", MSP)
        paint(theirs, 0, 1, lobe.code)
        paint(theirs, 1, 2, sheet.code)
    class_table.add(project, "Plasma sheet", MSP)
    run("export", theirs.folder, "-o", out := tmp_path / "theirs.xml")
    ImportPlan.read(project, out).into_labels(project)
    assert [row[2] for row in hours(project)] == ["LOBE", "PS"]
    assert class_table.find(project.classes, "lobe").colour == lobe.colour
    with Project.create(tmp_path / "third") as third:
        class_table.add(third, "Lobe", MSH)
        for source in (out, theirs.folder):
            with pytest.raises(LabelerError, match="LOBE is part of"):
                ImportPlan.read(third, source)


def test_simulated_and_real_never_mix(run, labelled, project, tmp_path):
    project.settle_kind(False)
    paint(project, 0, 1, SW)
    project.close()
    for number, format in enumerate(
        ["csv", "amda", "votable", "sciqlop", "istp", "paper", "dataset"]
    ):
        out = tmp_path / f"{number}.cdf"
        assert "SIMULATED" in run("export", labelled[0], "-o", out, "--format", format)[1]
        status, _, error = run("import", project.folder, out, "--reference")
        assert (status, "never mixed" in error) == (1, True)
    run("export", project.folder, "-o", real := tmp_path / "real.csv")
    for command in ("import", "merge", "compare"):
        status, _, error = run(command, labelled[0], real)
        assert (status, "never" in error) == (1, True)


def test_the_spacecraft(project, text_file):
    ImportPlan.read(project, text_file(LIST), 3).into_labels(project)
    ImportPlan.read(project, text_file(LIST.replace("-05", "-06"))).into_labels(project)
    assert (project.labels.probes, len(hours(project, 3))) == ([3], 2)
    both = "start,stop,label,probe\n2019-01-05,2019-01-06,SW,MMS1\n2019-01-05,2019-01-06,IF,2\n"
    ImportPlan.read(project, text_file(both)).into_labels(project)
    assert (hours(project, 1)[0][2], hours(project, 2)[0][2]) == ("SW", "IF")
    with pytest.raises(LabelerError, match="probe="):
        ImportPlan.read(project, text_file(LIST))


def test_labels_of_a_spacecraft_without_data_do_not_change_the_default(
    run, predicted_pass, tmp_path, text_file
):
    data, truth = predicted_pass
    run("new", folder := tmp_path / "project", "--data", data)
    other = text_file("start,stop,label,probe\n2019-01-05,2019-01-06,SW,3\n", "other.csv")
    assert "for MMS3, but the project has data only of MMS1" in run("import", folder, other)[1]
    assert "MMS1: 1 interval" in run("import", folder, text_file(LIST))[1]
    assert f"{len(truth.epoch):,} samples" in run("export", folder, "-o", tmp_path / "a.cdf")[1]


@pytest.fixture
def halves(tmp_path):
    with Project.create(tmp_path / "ann") as ann, Project.create(tmp_path / "bo") as bo:
        paint(ann, 0, 4, SW, "ann")
        paint(ann, 8, 9, MSP, "ann", Origin.ACCEPTED)
        paint(bo, 2, 3, SW, "bo")
        paint(bo, 3, 6, IF, "bo")
        paint(bo, 8, 9, MSP, "bo")
    return ann.folder, bo.folder


def test_a_merge_keeps_authorship_and_both_sides_of_a_conflict(run, halves):
    status, out, _ = run("merge", *halves)
    assert status == 3
    assert "03:00:00 to 2019-01-05 04:00:00: mine SW (ann), theirs IF (bo)" in out
    with Project(halves[0]) as ann:
        assert hours(ann) == [(0, 4, "SW", "ann"), (4, 6, "IF", "bo"), (8, 9, "MSP", "bo")]
        assert set(ann.labels.origins(ann.labels.intervals(1)["provenance_id"])) == {Origin.PAINTED}
        [row] = References(ann.history).get("Conflicts with bo").intervals.tolist()
        assert row[:3] == (DAY + 3 * utc.HOUR, DAY + 4 * utc.HOUR, IF)
    assert "0.00% agree" in run("compare", halves[0], "Conflicts with bo")[1]
    assert run("merge", *halves, "--prefer", "theirs")[0] == 0
    assert "100.00% agree" in run("compare", *halves)[1]
    assert run("tracks", halves[0], "--remove", "Conflicts with bo")[0] == 0
    assert "no reference tracks" in run("tracks", halves[0])[1]


@pytest.mark.parametrize("prefer", [None, "mine", "theirs"])
def test_in_a_merge_checked_labels_beat_unchecked_ones(run, tmp_path, prefer):
    painted, accepted, imported = Origin.PAINTED, Origin.ACCEPTED, Origin.IMPORTED
    pairs = [(accepted, painted), (imported, painted), (painted, accepted), (painted, imported)]
    pairs += [(painted, painted), (accepted, imported)]
    with Project.create(tmp_path / "ann") as ann, Project.create(tmp_path / "bo") as bo:
        for hour, (mine, theirs) in enumerate(pairs):
            paint(ann, hour, hour + 1, SW, "ann", mine)
            paint(bo, hour, hour + 1, IF, "bo", theirs)
        paint(ann, 7, 8, MSH, "ann", imported)
        paint(bo, 7, 8, MSH, "bo")
    out = run("merge", ann.folder, bo.folder, *(["--prefer", prefer] if prefer else []))[1]
    assert out.count("conflict: ") == 2
    assert "Their checked labels replace your unchecked ones: 2.0 h." in out
    disputed = "bo" if prefer == "theirs" else "ann"
    with Project(ann.folder) as merged:
        authors = [row[3] for row in hours(merged)]
    assert authors == ["bo", "bo", "ann", "ann", disputed, disputed, "bo"]


def test_a_merge_of_projects_brings_verdicts_and_the_models_that_labels_came_from(
    run, halves, text_file
):
    def shock(hour, verdict):
        times, found = [DAY + hour * utc.HOUR] * 3, ((12.0, 0.0, 0.0), 1.0, Source.MODEL, Burst.NO)
        return Crossing(1, *times, Kind.BOW_SHOCK, 1, *found, verdict)

    with Project(halves[0], edit=True) as ann, Project(halves[1], edit=True) as bo:
        ann.verdicts.give([shock(1, Verdict.CONFIRMED)])
        bo.verdicts.give([shock(hour, Verdict.REJECTED) for hour in (1, 2)])
        model = bo.models.keep("tuned", text_file("weights", "a.keras"))
        bo.models.keep("unused", text_file("other weights", "b.keras"))
        rows = intervals(np.array([DAY - 9]), np.array([DAY]), SW)
        accepted = Provenance(Origin.ACCEPTED, str(model), model=model.short_hash)
        bo.labels.write({1: rows}, [accepted], "Accept")
    assert "stays on 1 crossing where theirs differs" in run("merge", *halves)[1]
    with Project(halves[0], edit=True) as ann:
        assert [each.verdict for each in ann.verdicts.of(1)] == ["confirmed", "rejected"]
        assert [each.sha256 for each in ann.models.all()] == [model.sha256]
        ann.history.undo()
        assert [each.verdict for each in ann.verdicts.of(1)] == ["confirmed"]
        assert References(ann.history).names() == []


def test_a_merge_that_conflicts_only_in_verdicts_says_so_in_its_status(run, tmp_path):
    for name, verdict in (("ann", Verdict.CONFIRMED), ("bo", Verdict.REJECTED)):
        with Project.create(tmp_path / name) as project:
            project.labels.paint(1, intervals(np.array([DAY]), np.array([DAY + 9]), SW), "Paint")
            project.verdicts.give([crossing_at(DAY + utc.HOUR, verdict)])
    both = tmp_path / "ann", tmp_path / "bo"
    assert run("merge", *both)[0] == 3
    assert run("merge", *both, "--prefer", "mine")[0] == 0


def test_agreement_matches_scikit_learn():
    random = np.random.default_rng(1)
    epoch = DAY + np.cumsum(random.choice([1, 1, 1, 9], 3000)) * SAMPLE_NS
    first = np.repeat(random.choice([SW, IF, MSH, MSP, UNK, UNLABELLED], 100), 30).astype(np.int8)
    second = np.roll(first, 7)
    rows = [SampleLabels(epoch, codes, None).intervals() for codes in (first, second)]
    both = (first != UNLABELLED) & (second != UNLABELLED)
    found = TrackAgreement.between(*rows, DEFAULT_CLASSES, Samples(epoch))
    expected = confusion_matrix(first[both], second[both], labels=[SW, IF, MSH, MSP, UNK])
    np.testing.assert_array_equal(found.confusion, expected)
    np.testing.assert_array_equal(
        TrackAgreement.between(*rows, DEFAULT_CLASSES).confusion, expected
    )
    assert found.kappa == pytest.approx(cohen_kappa_score(first[both], second[both]))
    differing = (found.disagreements["stop"] - found.disagreements["start"]).sum() / SAMPLE_NS
    assert differing == (first != second)[both].sum()
    coarse = TrackAgreement.between(*rows, DEFAULT_CLASSES, Samples(epoch), Level.COARSE)
    assert (coarse.tokens[:2], coarse.confusion[0, 0]) == (["SW", "MSH"], expected[:2, :2].sum())


def test_the_model_and_its_classify_output_are_the_same_track(run, labelled, tmp_path):
    for name in ("out.csv", "out.cdf"):
        run("classify", labelled[0], "-o", tmp_path / name)
        out = run("compare", labelled[0], "model", tmp_path / name)[1]
        assert f"On {len(labelled[1].epoch):,} samples that both label: 100.00% agree" in out
    assert run("import", labelled[0], tmp_path / "out.csv")[0] == 0
    with Project(labelled[0]) as project:
        assert {made.origin for made in project.labels.provenance} == {Origin.IMPORTED}


def test_merging_again_adds_no_second_track_of_the_same_conflicts(project, text_file):
    paint(project, 0, 2, SW, origin=Origin.IMPORTED)
    for _ in range(2):
        ImportPlan.read(project, text_file(LIST)).merge(project)
    assert len(References(project.history).names()) == 1
