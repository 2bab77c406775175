"""Taking a model's proposals into a project's labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from classifier.models.catalogue import Choice, choose, keep
from classifier.models.files import Model
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.arrays import Array, Mask
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError, Problem
from labeler.labels.intervals import (
    Intervals,
    Origin,
    Provenance,
    clipped,
    covering,
    in_order,
    touched,
    without,
)
from labeler.lazy_rows import blocks
from labeler.predictions.predictions import ModelId
from labeler.predictions.proposals import Proposals
from labeler.progress import Progress, no_progress
from labeler.project.history import Edit
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.project.review_store import is_bulk_accepted
from labeler.selection.coverage import nothing_found
from labeler.words import counted


@dataclass(frozen=True)
class Acceptor:
    """Proposals on an editor's samples. Each method makes one undoable step, or none."""

    project: Project
    editor: LabelEditor
    choice: Choice | None
    """None where there is no usable model, and so no proposal."""
    proposals: Proposals

    def accept(self, part: slice, description: str, *, only_confident: bool = False) -> Edit | None:
        """In bulk, so the labels are not checked. Painted, imported and checked ones stay."""
        only = self.acceptable(part, only_confident=only_confident)
        return self.editor.write(*self.proposed(part, only, checked=False), description)

    def acceptable(self, part: slice, *, only_confident: bool) -> Mask:
        """The samples whose label accepting in bulk would change."""
        parts = blocks(slice(*part.indices(len(self.editor.codes))))
        return np.concatenate(
            [np.empty(0, bool), *(self._acceptable(each, only_confident) for each in parts)]
        )

    def _acceptable(self, part: slice, only_confident: bool) -> Mask:
        editor, codes = self.editor, self.proposals.codes[part]
        bulk = (editor.origins(part) == Origin.ACCEPTED) & ~editor.checked(part)
        only: Mask = (bulk | (editor.codes[part] == UNLABELLED)) & (codes != editor.codes[part])
        only &= codes != UNLABELLED
        if only_confident:
            only &= self.proposals.confident(part)
        return only

    def check(self, part: slice, description: str, disputed: Array | None = None) -> Edit | None:
        """Make all that a person has looked at checked: the labels, and else the proposals.

        Labels keep their class, times, origin, source and model. Checked ones are stored again
        under the `disputed` spans, which says that they were kept against another track.
        """
        editor, store = self.editor, self.editor.store
        labels = clipped(store.intervals(editor.probe), *editor.samples.span(part))
        rows, provenance = self.proposed(part, editor.codes[part] == UNLABELLED, checked=True)
        again = ~store.checked(labels["provenance_id"])
        if disputed is not None:
            again |= touched(labels, disputed)
        renewed = labels[again]
        old, place = np.unique(renewed["provenance_id"], return_inverse=True)
        renewed["provenance_id"] = place + len(provenance)
        provenance += [_as_checked(store.provenance[number]) for number in old.tolist()]
        rows = in_order(np.concatenate([without(rows, labels), renewed]))
        return editor.write(rows, provenance, description)

    def concede(self, part: slice, code: int, description: str) -> Edit | None:
        """Let the model's class replace the labels that it disputes, even painted ones.

        They keep the model as their source, so that they never count towards its score.
        """
        model, models = self.proposals.predictions.model[part], self.proposals.predictions.models
        # Where a layer has learned the disputed label, the class is the bare model's.
        bare = [replace(each, name=self._model(each).name) for each in models]
        source = np.where(self.proposals.codes[part] == code, model, model + len(models))
        rows = covering(self.editor.samples, part, code, only=model >= 0, provenance_id=source)
        return self.editor.write(rows, self._sources(rows, [*models, *bare], True), description)

    def _model(self, used: ModelId) -> Model:
        for model in self.choice.models if self.choice else ():
            if model.hash == used.sha256:
                return model
        raise LabelerError("The model has just been changed. Try again in a moment.")

    def proposed(
        self, part: slice, only: Mask, *, checked: bool
    ) -> tuple[Intervals, list[Provenance]]:
        """The proposals for some samples as intervals, and the sources that those refer to."""
        codes, predictions = self.proposals.codes[part], self.proposals.predictions
        only, source = only & (codes != UNLABELLED), predictions.model[part]
        rows = covering(self.editor.samples, part, codes, only=only, provenance_id=source)
        return rows, self._sources(rows, predictions.models, checked)

    def _sources(
        self, rows: Intervals, models: Sequence[ModelId], checked: bool
    ) -> list[Provenance]:
        """An entry for each model. Those that the rows come from are copied into the project."""
        kept = {model.sha256 for model in self.project.models.all()}
        for number in np.unique(rows["provenance_id"]):
            if (model := self._model(models[number])).hash not in kept:
                keep(self.project, model)
        return [
            Provenance(Origin.ACCEPTED, str(model), checked=checked, model=model.short_hash)
            for model in models
        ]


def _as_checked(old: Provenance) -> Provenance:
    """What was accepted in bulk names the person who looked. Others keep their author's credit."""
    if is_bulk_accepted(old):
        return Provenance(old.origin, old.source, checked=True, model=old.model)
    return replace(old, checked=True)


@dataclass
class Accepted:
    """What `accept_confident` did, in samples."""

    accepted: int = 0
    unlabelled: int = 0
    """Those of the range that still have no label."""
    simulated: bool = False
    problems: list[Problem] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        kind = " of SIMULATED data" if self.simulated else ""
        return (
            f"Accepted {counted(self.accepted, 'sample')}{kind}, not checked. "
            f"Still unlabelled: {counted(self.unlabelled, 'sample')}."
        )


def accept_confident(
    project: Project,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    probe: int | None = None,
    model: str | None = None,
    progress: Progress = no_progress,
) -> Accepted:
    """Predict as needed, and accept what is confident, as one undoable step."""
    archive, choice = project.archive(), choose(model, project)
    done, samples = Accepted(problems=list(archive.problems)), 0
    rows: dict[int, Intervals] = {}
    provenance: list[Provenance] = []
    for each in archive.select(probe, start, stop).probes:
        proposed = propose_range(project, archive, each, (start, stop), choice, progress)
        done.problems += proposed.problems
        editor = LabelEditor(project.labels, each, proposed.timeline.samples)
        part = editor.samples.within(start, stop)
        if not (before := editor.codes[part]).size:
            continue
        samples += len(before)
        done.simulated = proposed.timeline.simulated
        project.settle_kind(done.simulated)
        acceptor = Acceptor(project, editor, choice, proposed.proposals)
        only = acceptor.acceptable(part, only_confident=True)
        rows[each], sources = acceptor.proposed(part, only, checked=False)
        rows[each]["provenance_id"] += len(provenance)
        provenance += sources
        done.accepted += int(np.count_nonzero(only))
        done.unlabelled += int(np.count_nonzero((before == UNLABELLED) & ~only))
    if not samples:
        raise nothing_found(archive, probe, start, stop)
    project.labels.write(rows, provenance, "Accept everything confident")
    return done
