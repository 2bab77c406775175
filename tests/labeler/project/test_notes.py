import numpy as np
import pytest

from labeler.errors import LabelerError
from labeler.project.notes import LONGEST_NOTE, Note
from labeler.project.project import Project


def test_notes_are_kept_once_found_by_range_and_refused_together(tmp_path):
    first, second = Note(1, np.int64(10), np.int64(20), "'); DROP --"), Note(1, 30, 40, "шок")
    with Project.create(tmp_path) as project:
        notes = project.notes
        notes.add([second, first, first, Note(2, 10, 20, "other"), Note(1, 0, 5, " ")])
        assert notes.within(1) == [first, second]
        assert notes.within(1, 20, 31) == [second]
        with pytest.raises(LabelerError, match="over the limit"):
            notes.replace(first, Note(1, 10, 20, "x" * (LONGEST_NOTE + 1)), "Edit")
        notes.replace(second, Note(1, 30, 40, ""), "Delete")
        assert notes.within(1) == [first]
    with Project(tmp_path, edit=True) as project:
        assert project.history.undo().description == "Delete"
        assert project.notes.within(1) == [first, second]
