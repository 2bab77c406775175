"""N.sql is a project as format N stored it, with something in every table. They never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from labeler import utc
from labeler.archive.samples import Samples
from labeler.exchange.references import References
from labeler.project import migrations
from labeler.project.database import Database
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project, file_of
from labeler.review.audit import Audit

SAMPLES = Samples(utc.parse("2017-11-16") + np.arange(40) * 4_500_000_000)
RELEASED = sorted(int(path.stem) for path in Path(__file__).parent.glob("*.sql"))


def stored(version, folder):
    with closing(sqlite3.connect(file_of(folder))) as connection:
        connection.executescript(Path(__file__).with_name(f"{version}.sql").read_text("utf-8"))
    return file_of(folder)


@pytest.mark.parametrize("edit", [False, True])
@pytest.mark.parametrize("version", RELEASED)
def test_it_opens_whole(version, edit, tmp_path):
    before = stored(version, tmp_path).read_bytes()
    with Project(tmp_path, edit=edit) as project:
        editor = LabelEditor(project.labels, 1, SAMPLES)
        assert editor.codes[::10].tolist() == [0, 2, 4, -128]
        assert editor.origins()[:30:10].tolist() == [0, 1, 2]
        assert editor.checked()[:30:10].tolist() == [True, False, False]
        assert [each.model for each in project.labels.provenance] == ["", "9a129038d9a0", "", ""]
        assert {each.author for each in project.labels.provenance} == {"ann"}
        assert (project.classes[-1].token, project.roots) == ("LOBE", [tmp_path / "data"])
        assert project.models.file(project.models.all()[0]).read_bytes() == b"weights"
        assert [note.text for note in project.notes.within(1)] == ["Quiet, and empty"]
        assert References(project.history).get("list").intervals_in(project.classes)["code"] == [4]
        assert project.verdicts.of(1)[0].time == SAMPLES.epoch[10]
        marks = project.review.snapshot(project.labels, 1).on(SAMPLES)
        assert marks.skipped.sum() == 13
        assert project.layers.all() == {"ab12": b"layer"}
        assert Audit(project.database, editor).tally.answered == 1
    assert edit or file_of(tmp_path).read_bytes() == before


@pytest.mark.parametrize("version", RELEASED)
def test_its_history_goes_on(version, tmp_path):
    stored(version, tmp_path)
    with Project(tmp_path, edit=True) as project:
        assert project.history.redo().description == "Label 10 samples UNK"
        while project.history.undo():
            pass
        assert not project.labels.probes
        assert project.notes.within(1) == []
        assert len(project.verdicts.of(1)) == 1


@pytest.mark.parametrize("version", RELEASED)
def test_it_is_backed_up_first_and_gets_the_tables_of_a_new_project(version, tmp_path):
    stored(version, tmp_path)
    tables = "SELECT sql FROM sqlite_master ORDER BY name"
    with Project(tmp_path, edit=True) as old, Project.create(tmp_path / "new") as new:
        assert new.database.query(tables) == old.database.query(tables)
    [backup] = tmp_path.glob(f"backups/format-{version}-*")
    with closing(Database(backup)) as database:
        assert (database.version, len(database.query("SELECT * FROM labels"))) == (version, 4)


def test_a_failed_migration_changes_nothing(tmp_path, monkeypatch):
    before = stored(1, tmp_path).read_bytes()
    monkeypatch.setattr(migrations, "packed", None)
    with pytest.raises(TypeError):
        Project(tmp_path, edit=True)
    assert file_of(tmp_path).read_bytes() == before
