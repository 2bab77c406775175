"""Edits, decisions, notes, imports, undo, redo and reopening, held against plain values."""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import join
from labeler.classes import MSH, MSP, SW, TOKENS, UNK, UNLABELLED
from labeler.crossings.records import Transient, TransientType, Verdict
from labeler.exchange.importing import ImportPlan
from labeler.exchange.merge_extras import MergeExtras
from labeler.exchange.references import References
from labeler.labels.intervals import NO_PROVENANCE, Origin
from labeler.predictions.proposals import propose
from labeler.project.label_editor import LabelEditor
from labeler.project.notes import Note
from labeler.project.project import Project
from labeler.review.project_crossings import search_timeline
from tests.made_up import acceptor, predicted, spelled

SAMPLES = Samples(
    utc.parse("2017-12-14") + np.delete(np.arange(44), [9, 10, 11, 30]) * 4_500_020_000
)
COUNT = len(SAMPLES)
TIMELINE = replace(
    join(1, {}),
    samples=SAMPLES,
    moments=np.ones((COUNT, 6), np.float32),
    computed=np.zeros(COUNT, bool),
)
GIVEN = st.sampled_from([Verdict.CONFIRMED, Verdict.REJECTED, Verdict.UNREVIEWED])
PARTS = st.lists(st.integers(0, COUNT), min_size=2, max_size=2, unique=True).map(
    lambda ends: slice(*sorted(ends))
)
CLASSES = st.sampled_from(list(TOKENS))
MODELS = [
    propose(SAMPLES, predicted(spelled((SW, edge), (MSH, 8), (last, COUNT - 8 - edge))))
    for edge, last in ((5, SW), (14, SW), (15, MSP), (24, MSP))
]


@dataclass
class State:
    labels: list = field(default_factory=lambda: [[UNLABELLED, NO_PROVENANCE]] * COUNT)
    """A code and an origin for every sample."""
    verdicts: dict = field(default_factory=dict)
    """The verdict and a person's windows, by a crossing's time, kind and direction."""
    transients: dict = field(default_factory=dict)
    """The verdict and the type, by the start and stop."""
    notes: set = field(default_factory=set)
    tracks: int = 0


def key_of(crossing):
    return crossing.time, crossing.kind, crossing.direction


class Working(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        Project.create(self.folder).close()
        self.open()
        self.states, self.head, self.proposals = [State()], 0, MODELS[0]

    def open(self):
        self.project = Project(self.folder, edit=True)
        self.editor = LabelEditor(self.project.labels, 1, SAMPLES)

    @property
    def now(self):
        return self.states[self.head]

    def expect(self, **changes):
        if (state := replace(deepcopy(self.now), **changes)) != self.now:
            self.head += 1
            self.states[self.head :] = [state]

    def labelled(self, where, codes, origin):
        labels = np.array(self.now.labels)
        labels[where, 0], labels[where, 1] = codes, origin
        return labels.tolist()

    def search(self):
        return search_timeline(TIMELINE, self.proposals, self.project)

    def crossings(self):
        return self.search().found

    @rule(part=PARTS, code=CLASSES)
    def paint(self, part, code):
        self.editor.paint(part, code, "Paint")
        if (labels := self.labelled(part, code, Origin.PAINTED)) != self.now.labels:
            start, stop = SAMPLES.span(part)
            kept = {key: v for key, v in self.now.verdicts.items() if not start < key[0] < stop}
            denied = Verdict.REJECTED if code == UNK else Verdict.CONFIRMED
            transients = {
                span: decision
                for span, decision in self.now.transients.items()
                if not (start < sum(span) // 2 < stop and decision[0] == denied)
            }
            self.expect(labels=labels, verdicts=kept, transients=transients)

    @rule(part=PARTS)
    def erase(self, part):
        self.editor.paint(part, UNLABELLED, "Erase")
        self.expect(labels=self.labelled(part, UNLABELLED, NO_PROVENANCE))

    @rule(proposals=st.sampled_from(MODELS))
    def change_the_model(self, proposals):
        self.proposals = proposals

    @rule(part=PARTS)
    def accept(self, part):
        acceptor(self.project, self.editor, self.proposals).accept(part, "Accept")
        where = np.zeros(COUNT, bool)
        where[part] = True
        where &= np.isin(np.array(self.now.labels)[:, 1], [NO_PROVENANCE, Origin.ACCEPTED])
        self.expect(labels=self.labelled(where, self.proposals.codes[where], Origin.ACCEPTED))

    def decide(self, crossings):
        given = self.now.verdicts | {key_of(c): (c.verdict, c.own_windows) for c in crossings}
        if (
            left := {k: v for k, v in given.items() if v[0] != Verdict.UNREVIEWED}
        ) != self.now.verdicts:
            self.project.verdicts.give(crossings)
            self.expect(verdicts=left)

    @rule(first=st.integers(0, 2), count=st.integers(1, 3), verdict=GIVEN)
    def give_a_verdict(self, first, count, verdict):
        self.decide([replace(each, verdict=verdict) for each in self.crossings()[first:][:count]])

    @precondition(lambda self: self.crossings())
    @rule(number=st.integers(0, 9), side=st.integers(0, 1), part=PARTS)
    def drag_a_window(self, number, side, part):
        crossings = self.crossings()
        self.decide([crossings[number % len(crossings)].with_window(side, SAMPLES.span(part))])

    @rule(part=PARTS, verdict=GIVEN, type=st.sampled_from(TransientType))
    def mark_or_unmark_a_transient(self, part, verdict, type):
        start, stop = span = SAMPLES.span(part)
        transients = {s: v for s, v in self.now.transients.items() if s[1] <= start or s[0] >= stop}
        if verdict != Verdict.UNREVIEWED:
            transients[span] = verdict, type
        verdicts = {
            key: given
            for key, given in self.now.verdicts.items()
            if not (verdict == given[0] == Verdict.CONFIRMED and start <= key[0] <= stop)
        }
        if (transients, verdicts) != (self.now.transients, self.now.verdicts):
            self.project.verdicts.give([Transient(1, *span, verdict, type)])
            self.expect(transients=transients, verdicts=verdicts)

    @rule(start=st.integers(0, 3))
    def write_or_delete_a_note(self, start):
        note = Note(1, start, start + 1, "Look")
        if note in self.now.notes:
            self.project.notes.replace(note, replace(note, text=""), "Delete")
        else:
            self.project.notes.add([note])
        self.expect(notes=self.now.notes ^ {note})

    @rule(first=st.integers(12, 27), length=st.integers(1, 13), code=CLASSES, merge=st.booleans())
    def import_or_merge_a_list(self, first, length, code, merge):
        run = int(np.searchsorted(np.flatnonzero(SAMPLES.after_gap), first, "right"))
        part = slice(first, min(first + length, [*np.flatnonzero(SAMPLES.after_gap), COUNT][run]))
        start, stop = (utc.iso(time, 9) for time in SAMPLES.span(part))
        file = self.folder / f"list-{self.now.tracks}.csv"
        file.write_text(f"start,stop,label\n{start},{stop},{TOKENS[code]}")
        plan, (codes, origins) = ImportPlan.read(self.project, file, 1), np.array(self.now.labels).T
        where = np.zeros(COUNT, bool)
        where[part] = True
        conflicts = where & (codes != code) & (codes != UNLABELLED)
        where &= (codes != code) | (origins == Origin.ACCEPTED)
        if merge and self.now.tracks < 5 and not (origins[part] == Origin.ACCEPTED).any():
            plan.merge(self.project)
            labels = self.labelled(where & ~conflicts, code, Origin.IMPORTED)
            self.expect(
                labels=labels,
                tracks=self.now.tracks + (conflicts & (origins != Origin.PAINTED)).any(),
            )
        else:
            plan.into_labels(self.project)
            self.expect(labels=self.labelled(where, code, Origin.IMPORTED))

    @rule()
    def undo(self):
        assert bool(self.project.history.undo()) == (self.head > 0)
        self.head = max(self.head - 1, 0)

    @rule()
    def redo(self):
        assert bool(self.project.history.redo()) == (self.head + 1 < len(self.states))
        self.head = min(self.head + 1, len(self.states) - 1)

    @rule()
    def reopen(self):
        self.project.close()
        self.open()

    def shown(self):
        search = self.search()
        reviewed = [each for each in search.found if each.verdict != Verdict.UNREVIEWED]
        for each in reviewed:
            assert all(o in (None, w) for o, w in zip(each.own_windows, each.windows, strict=True))
        return State(
            np.column_stack([self.editor.codes, self.editor.origins()]).tolist(),
            {key_of(each): (each.verdict, each.own_windows) for each in reviewed},
            {
                (each.start, each.stop): (each.verdict, each.type)
                for each in search.found_transients
            },
            set(self.project.notes.within(1)),
            len(References(self.project.history).names()),
        )

    @invariant()
    def agrees(self):
        assert self.shown() == self.now

    def merges_whole_into_an_empty_project(self):
        with Project.create(self.folder / "other") as other:
            MergeExtras.lacking(other, self.project, [1]).store(other)
            assert other.verdicts.of(1) == self.project.verdicts.of(1)
            assert other.transients.of(1) == self.project.transients.of(1)
            assert MergeExtras.lacking(self.project, other, [1]).verdicts == []

    def teardown(self):
        try:
            self.merges_whole_into_an_empty_project()
            while self.project.history.undo():
                pass
            assert self.shown() == State()
        finally:
            self.project.close()
            shutil.rmtree(self.folder)


TestWorking = Working.TestCase
TestWorking.settings = settings(max_examples=40, stateful_step_count=30)
