"""Taking a model's proposals into a project's labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from classifier.models.catalogue import Choice, choose, keep
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.arrays import Array, Codes, Mask
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError, Problem
from labeler.labels.intervals import Origin, Provenance, covering
from labeler.predictions.predictions import ModelId
from labeler.predictions.proposals import Proposals
from labeler.progress import Progress, no_progress
from labeler.project.history import Edit
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.selection.coverage import nothing_found
from labeler.words import counted


@dataclass(frozen=True)
class Acceptor:
    """Proposals on an editor's samples. Each method makes one undoable step, or none."""

    project: Project
    editor: LabelEditor
    choice: Choice
    proposals: Proposals

    def accept(self, part: slice, description: str, *, only_confident: bool = False) -> Edit | None:
        """In bulk, so the labels are not checked. Painted, imported and checked ones stay."""
        codes = self.proposals.codes[part]
        only = self._open(part) & (codes != self.editor.codes[part])
        if only_confident:
            only &= self.proposals.confident[part]
        predictions = self.proposals.predictions
        source = predictions.model[part], predictions.models
        return self._write(part, codes, only, *source, description, checked=False)

    def confirm(self, part: slice, description: str) -> Edit | None:
        """Accept proposals that a person has looked at."""
        codes, predictions = self.proposals.codes[part], self.proposals.predictions
        source = predictions.model[part], predictions.models
        return self._write(part, codes, self._open(part), *source, description, checked=True)

    def concede(self, part: slice, code: int, only: Mask, description: str) -> Edit | None:
        """Let the model's class replace the labels that it disputes, even painted ones.

        They keep the model as their source, so that they never count towards its score.
        """
        model, models = self.proposals.predictions.model[part], self.proposals.predictions.models
        # Where a layer has learned the disputed label, the class is the bare model's.
        bare = [self._model(each) for each in models]
        source = np.where(self.proposals.codes[part] == code, model, model + len(models))
        codes = np.where(model >= 0, np.int8(code), np.int8(UNLABELLED))
        return self._write(part, codes, only, source, (*models, *bare), description, checked=True)

    def _model(self, used: ModelId) -> ModelId:
        for model in self.choice.models:
            if model.hash == used.sha256:
                return model.id
        raise LabelerError("The model has just been changed. Try again in a moment.")

    def _open(self, part: slice) -> Mask:
        bulk = (self.editor.origins(part) == Origin.ACCEPTED) & ~self.editor.checked(part)
        return np.asarray(bulk | (self.editor.codes[part] == UNLABELLED))

    def _write(
        self,
        part: slice,
        codes: Codes,
        only: Mask,
        source: Array,
        models: Sequence[ModelId],
        description: str,
        *,
        checked: bool,
    ) -> Edit | None:
        only = only & (codes != UNLABELLED)
        rows = covering(self.editor.samples, part, codes, only=only, provenance_id=source)
        provenance = [
            Provenance(Origin.ACCEPTED, str(model), checked=checked, model=model.short_hash)
            for model in models
        ]
        used = {self._model(models[n]).sha256 for n in np.unique(rows["provenance_id"])}
        used -= {model.sha256 for model in self.project.models.all()}
        for model in self.choice.models:
            if model.hash in used:
                keep(self.project, model)
        return self.editor.write(rows, provenance, description)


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
    """Predict as needed, and accept what is confident: one undoable step for each spacecraft."""
    archive, choice = project.archive(), choose(model, project)
    done, samples = Accepted(problems=list(archive.problems)), 0
    for each in archive.select(probe, start, stop).probes:
        proposed = propose_range(project, archive, each, (start, stop), choice, progress)
        done.problems += proposed.problems
        editor = LabelEditor(project.labels, each, proposed.timeline.samples)
        part = editor.samples.within(start, stop)
        if not (before := editor.codes[part].copy()).size:
            continue
        samples += len(before)
        done.simulated = proposed.timeline.simulated
        project.settle_kind(done.simulated)
        acceptor = Acceptor(project, editor, choice, proposed.proposals)
        acceptor.accept(part, "Accept everything confident", only_confident=True)
        done.accepted += int(np.count_nonzero(editor.codes[part] != before))
        done.unlabelled += int(np.count_nonzero(editor.codes[part] == UNLABELLED))
    if not samples:
        raise nothing_found(archive, probe, start, stop)
    return done
