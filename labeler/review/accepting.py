"""Taking proposals into the labels. Each function makes one undoable step, or none."""

from collections.abc import Sequence

import numpy as np

from labeler.arrays import Mask
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, covering
from labeler.predictions.predictions import ModelId
from labeler.project.label_editor import LabelEditor
from labeler.project.label_store import Edit
from labeler.project.project import Project
from labeler.project.review_store import ReviewStore, is_unchecked
from labeler.review.assessment import Assessment


def accept(
    project: Project,
    editor: LabelEditor,
    assessment: Assessment,
    part: slice,
    description: str,
    *,
    only_confident: bool = False,
) -> Edit | None:
    """In bulk: whatever was painted, imported or confirmed stays."""
    proposals = assessment.proposals
    taken = _open(editor, part) & (proposals.confident[part] if only_confident else True)
    codes = np.where(taken, proposals.codes[part], np.int8(UNLABELLED))
    predictions = proposals.predictions
    sources = [str(model) for model in predictions.models]
    _keep_layers(project, assessment)
    return editor.accept(part, codes, predictions.model[part], sources, description)


def confirm(
    project: Project, editor: LabelEditor, assessment: Assessment, part: slice, description: str
) -> Edit | None:
    """Accept proposals that a person has looked at. These teach the refit, and stay."""
    codes, predictions = assessment.proposals.codes[part], assessment.proposals.predictions
    _keep_layers(project, assessment)
    only = _open(editor, part) & (codes != UNLABELLED)
    rows = covering(editor.samples, part, codes, only=only, provenance_id=predictions.model[part])
    return _write_confirmed(editor, rows, predictions.models, description)


def concede(
    project: Project,
    editor: LabelEditor,
    assessment: Assessment,
    part: slice,
    code: int,
    description: str,
    only: Mask,
) -> Edit | None:
    """Let the model's class replace the labels that it disputes, even painted ones.

    They are recorded as the model's, so that they never count towards its score.
    """
    proposals, model = assessment.proposals, assessment.proposals.predictions.model[part]
    _keep_layers(project, assessment)
    # Where a layer has learned the disputed label, the class is the bare model's.
    made = np.where(proposals.codes[part] == code, model, model + len(assessment.models))
    rows = covering(editor.samples, part, code, only=only & (model >= 0), provenance_id=made)
    models = (*proposals.predictions.models, *assessment.models)
    return _write_confirmed(editor, rows, models, description)


def _write_confirmed(
    editor: LabelEditor, rows: Intervals, models: Sequence[ModelId], description: str
) -> Edit | None:
    made = [
        Provenance(Origin.ACCEPTED, str(model), checked=True, model=model.short_hash)
        for model in models
    ]
    edit = editor.store.write({editor.probe: rows}, made, description)
    if edit:
        editor.refresh(edit.start, edit.stop)
    return edit


def _open(editor: LabelEditor, part: slice) -> Mask:
    """From the labels as they are now, which may be newer than an assessment's marks."""
    return np.array([*map(is_unchecked, editor.store.provenance), True])[editor.provenance_id[part]]


def _keep_layers(project: Project, assessment: Assessment) -> None:
    for layer in assessment.layers.values():
        ReviewStore(project.database).keep_layer(layer.sha256, layer.content)
