"""N.sql is a project as format N stored it, with something in every table. They never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from labeler import utc
from labeler.archive.samples import Samples
from labeler.exchange.references import References
from labeler.project.label_editor import LabelEditor
from labeler.project.notes import Notes
from labeler.project.project import FORMAT_VERSION, Project, file_of
from labeler.project.review_store import ReviewStore
from labeler.project.verdicts import Verdicts
from labeler.review.audit import Audit

SAMPLES = Samples(utc.parse("2017-11-16") + np.arange(40) * 4_500_000_000)


def opened(version, folder):
    with closing(sqlite3.connect(file_of(folder))) as connection:
        connection.executescript(Path(__file__).with_name(f"{version}.sql").read_text("utf-8"))
    return Project(folder, edit=True)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_whole(version, tmp_path):
    with opened(version, tmp_path) as project:
        editor, database = LabelEditor(project.labels, 1, SAMPLES), project.database
        assert editor.codes[::10].tolist() == [0, 2, 4, -128]
        assert editor.origins()[:30:10].tolist() == [0, 1, 2]
        assert {made.author for made in project.labels.provenance} == {"ann"}
        assert (project.classes[-1].token, project.roots) == ("LOBE", [tmp_path / "data"])
        assert project.models.file(project.models.all()[0]).read_bytes() == b"weights"
        assert [note.text for note in Notes(database).within(1)] == ["Quiet, and empty"]
        assert References(database).get("list").intervals_in(project.classes)["code"] == [4]
        assert Verdicts(database).of(1)[0].time == SAMPLES.epoch[10]
        marks = ReviewStore(database).snapshot(project.labels, 1).on(SAMPLES)
        assert (marks.skipped.sum(), marks.decided.sum()) == (13, 10)
        assert ReviewStore(database).layer("ab12") == b"layer"
        assert Audit(database, editor).tally.answered == 1
        assert editor.redo().description == "Label 10 samples UNK"
        while editor.undo():
            pass
        assert (editor.codes == -128).all()
        assert Notes(database).within(1) == []


def test_the_tables_have_not_changed_without_a_new_version(tmp_path):
    tables = "SELECT sql FROM sqlite_schema WHERE type != 'trigger' ORDER BY name"
    with opened(FORMAT_VERSION, tmp_path) as stored, Project.create(tmp_path / "new") as new:
        assert new.database.query(tables) == stored.database.query(tables)
