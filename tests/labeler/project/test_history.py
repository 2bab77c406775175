"""Edits, imports, undo, redo and reopening, held against a plain array."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from labeler import utc
from labeler.archive.samples import Samples
from labeler.classes import MSH, SW, TOKENS, UNLABELLED
from labeler.errors import LabelerError
from labeler.exchange.importing import ImportPlan
from labeler.labels.intervals import NO_PROVENANCE, Origin
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project

SAMPLES = Samples(
    utc.parse("2017-12-14") + np.delete(np.arange(44), [9, 10, 11, 30]) * 4_500_020_000
)
COUNT = len(SAMPLES)
PARTS = st.lists(st.integers(0, COUNT), min_size=2, max_size=2, unique=True).map(
    lambda ends: slice(*sorted(ends))
)
CLASSES = st.sampled_from(list(TOKENS))


class Labelling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        Project.create(self.folder).close()
        self.open()
        self.history = [np.array([[UNLABELLED, NO_PROVENANCE]] * COUNT)]
        """Each state has a code and an origin for every sample."""
        self.head = 0

    def open(self):
        self.project = Project(self.folder, edit=True)
        self.editor = LabelEditor(self.project.labels, 1, SAMPLES)

    def expect(self, where, codes, origin):
        state = self.history[self.head].copy()
        state[where, 0] = codes
        state[where, 1] = NO_PROVENANCE if origin is None else origin
        if not np.array_equal(state, self.history[self.head]):
            self.head += 1
            self.history[self.head :] = [state]

    @rule(part=PARTS, code=CLASSES)
    def paint(self, part, code):
        self.editor.paint(part, code, "Paint")
        self.expect(part, code, Origin.PAINTED)

    @rule(part=PARTS)
    def erase(self, part):
        self.editor.paint(part, UNLABELLED, "Erase")
        self.expect(part, UNLABELLED, None)

    @rule(part=PARTS, seed=st.integers(0, 99))
    def accept(self, part, seed):
        said = np.random.default_rng(seed).choice([UNLABELLED, SW, SW, MSH], COUNT).astype(np.int8)
        self.editor.accept(part, said[part], np.zeros(COUNT, int)[part], ["a model"], "Accept")
        where = np.zeros(COUNT, bool)
        where[part] = True
        where &= np.isin(self.history[self.head][:, 1], [NO_PROVENANCE, Origin.ACCEPTED])
        where &= said != UNLABELLED
        self.expect(where, said[where], Origin.ACCEPTED)

    @rule(first=st.integers(12, 27), length=st.integers(1, 13), code=CLASSES)
    def import_a_list(self, first, length, code):
        run = int(np.searchsorted(np.flatnonzero(SAMPLES.after_gap), first, "right"))
        part = slice(first, min(first + length, [*np.flatnonzero(SAMPLES.after_gap), COUNT][run]))
        start, stop = (utc.iso(time, 9) for time in SAMPLES.span(part))
        (file := self.folder / "list.csv").write_text(
            f"start,stop,label\n{start},{stop},{TOKENS[code]}"
        )
        ImportPlan.read(self.project, file, 1).into_labels(self.project)
        self.editor.refresh()
        codes, origins = self.history[self.head].T
        where = np.zeros(COUNT, bool)
        where[part] = True
        self.expect(where & ((codes != code) | (origins == Origin.ACCEPTED)), code, Origin.IMPORTED)

    @rule()
    def undo(self):
        assert bool(self.editor.undo()) == (self.head > 0)
        self.head = max(self.head - 1, 0)

    @rule()
    def redo(self):
        assert bool(self.editor.redo()) == (self.head + 1 < len(self.history))
        self.head = min(self.head + 1, len(self.history) - 1)

    @rule()
    def reopen(self):
        self.project.close()
        self.open()

    @invariant()
    def agrees(self):
        shown = np.column_stack([self.editor.codes, self.editor.origins()])
        assert shown.tolist() == self.history[self.head].tolist()

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)


TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(max_examples=40, stateful_step_count=30)


def test_a_store_that_is_out_of_date_writes_nothing(tmp_path):
    with Project.create(tmp_path) as project, Project(tmp_path) as other:
        editor = LabelEditor(project.labels, 1, SAMPLES)
        other.editable = True
        LabelEditor(other.labels, 1, SAMPLES).paint(slice(0, 5), SW, "Paint")
        with pytest.raises(LabelerError, match="changed by another"):
            editor.paint(slice(3, 8), MSH, "Paint")
    with Project(tmp_path) as project:
        assert project.labels.intervals(1)["code"].tolist() == [SW]
