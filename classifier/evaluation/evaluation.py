"""Scoring a model against labels, on samples that it cannot have learned the answer to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, reduce
from itertools import compress
from pathlib import Path
from typing import Final

import numpy as np

from classifier.evaluation.independence import Basis, basis_of
from classifier.evaluation.scores import Scores
from classifier.models.catalogue import Choice, choose
from classifier.models.files import Model
from classifier.prediction.batch import Batch, calendar_months
from classifier.training.label_set import LabelSet
from labeler import utc
from labeler.archive.files import Archive
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, Indices, Mask
from labeler.classes import UNK, UNLABELLED, RegionClass, map_codes
from labeler.errors import LabelerError, Problem, listed, option
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import ModelId, Predictions
from labeler.progress import Progress, no_progress
from labeler.project.reserved_days import reserved_days
from labeler.selection.selection import Selection


class Use(IntEnum):
    """What became of a labelled sample."""

    SCORED = 0
    TRAINED_ON = 1
    OWN_PREDICTION = 2
    OTHER_PREDICTION = 3
    CORRECTION = 4
    NOT_FOR_ALL = 5


LEFT_OUT: Final = {
    Use.TRAINED_ON: "on days that the model or its ancestors were trained on",
    Use.OWN_PREDICTION: "with labels accepted from the model or its ancestors",
    Use.OTHER_PREDICTION: "with labels accepted from another model",
    Use.CORRECTION: "with corrections, which are not a fair sample of the data",
    Use.NOT_FOR_ALL: "on which another of the models cannot be scored",
}
_SAMPLE: Final = np.dtype(
    [("epoch", np.int64), *((name, np.int8) for name in ("probe", "truth", "use", "unchanged"))]
)


@dataclass(frozen=True)
class Evaluation:
    """Every labelled sample that has a prediction, by spacecraft and then in time order."""

    samples: Array
    """With `epoch`, `probe`, `truth`, `use`, and `unchanged`: 1 or 0 if reviewed, else -1."""
    probability: Array
    columns: tuple[RegionClass, ...]
    models: tuple[ModelId, ...]
    simulated: bool
    problems: tuple[Problem, ...] = ()
    remarks: Sequence[str] = ()
    """Those of the labels."""

    @cached_property
    def scored(self) -> Mask:
        return np.asarray(self.samples["use"] == Use.SCORED)

    @cached_property
    def _scored_rows(self) -> Indices:
        return np.flatnonzero(self.scored)

    @cached_property
    def scores(self) -> Scores:
        return Scores(
            self.samples["truth"][self.scored], self.probability[self.scored], self.columns
        )

    @property
    def left_out(self) -> dict[str, int]:
        """How many samples are not scored, by the reason."""
        counts = np.bincount(self.samples["use"], minlength=len(Use))
        return {reason: int(counts[use]) for use, reason in LEFT_OUT.items() if counts[use]}

    @property
    def reviewed(self) -> int:
        """How many of the model's proposals a person has checked."""
        return int(np.count_nonzero(self.samples["unchanged"] >= 0))

    @property
    def left_unchanged(self) -> float:
        """The fraction of those that stayed. It is no accuracy: people miss what looks right."""
        kept = int(np.count_nonzero(self.samples["unchanged"] == 1))
        return kept / self.reviewed if self.reviewed else np.nan

    def cell(self, label: int, predicted: int) -> Array:
        """The samples behind one count of the confusion matrix, given two class codes."""
        scores = self.scores
        chosen: Mask = (scores.truth == label) & (scores.predicted == predicted)
        return self.samples[self._scored_rows[chosen]]

    def within(self, start: int, stop: int) -> Evaluation:
        rows = np.flatnonzero((self._centre >= start) & (self._centre < stop))
        if len(rows) == len(self.samples):
            return self
        return replace(self, samples=self.samples[rows], probability=self.probability[rows])

    @cached_property
    def months(self) -> dict[str, tuple[int, int]]:
        """The start and stop of each month from the first sample's to the last one's."""
        if not len(self.samples):
            return {}
        return calendar_months(int(self._centre.min()), int(self._centre.max()))

    def by_month(self) -> dict[str, Evaluation]:
        parts = ((month, self.within(*span)) for month, span in self.months.items())
        return {month: part for month, part in parts if len(part.samples)}

    @cached_property
    def _centre(self) -> Epochs:
        return np.asarray(self.samples["epoch"] + SAMPLE_NS // 2)


def evaluate_selection(
    chosen: Selection,
    labels: Path | None,
    models: Sequence[str | None],
    progress: Progress,
    *,
    only_reserved: bool = False,
) -> list[Evaluation]:
    """Score each model on the same samples: against a label file, or else the project's labels."""
    if labels:
        truth = LabelSet.read(labels, chosen.archive.probes, chosen.classes)
    elif chosen.project:
        truth = LabelSet.of(chosen.project)
    else:
        raise LabelerError(f"name a project, or a label file with {option('labels')}")
    if only_reserved:
        days = reserved_days(chosen.project) if chosen.project else ()
        if not len(days):
            raise LabelerError("no day is reserved for testing; see mms-labeler reserve")
        truth = truth.on_days(np.asarray(days))
    choices, times = [choose(name, chosen.project) for name in models], (chosen.start, chosen.stop)
    return on_the_same_samples(
        [
            evaluate(
                chosen.everything,
                truth,
                each,
                *times,
                simulated=chosen.simulated,
                progress=progress,
            )
            for each in choices
        ]
    )


def on_the_same_samples(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Leave out of each whatever another leaves out."""
    if len(evaluations) == 1:
        return list(evaluations)
    # A sample lasts seconds, so its epoch and spacecraft can share one number.
    keys = [each.samples["epoch"] // 8 * 8 + each.samples["probe"] for each in evaluations]
    scored = (key[each.scored] for key, each in zip(keys, evaluations, strict=True))
    common, same = reduce(np.intersect1d, scored), []
    for key, each in zip(keys, evaluations, strict=True):
        samples = each.samples.copy()
        samples["use"][each.scored & ~np.isin(key, common)] = Use.NOT_FOR_ALL
        same.append(replace(each, samples=samples))
    return same


def evaluate(
    archive: Archive,
    labels: LabelSet,
    choice: Choice,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    *,
    simulated: bool | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Predict the labelled samples of [start, stop), through the cache, and score them."""
    labelled = labels.ion_files(archive, start, stop)
    problems = list(archive.problems)
    if labelled.files:
        batch = Batch.plan(
            archive, choice, start, stop, classes=labels.classes, simulated=simulated, only=labelled
        )
        months = []
        for each in batch.run(progress=progress):
            predicted = each.month.probe, each.samples, each.predictions
            months.append(score(*predicted, labels, choice.models, simulated=batch.simulated))
            problems += each.problems
        whole = replace(joined(months), problems=tuple(dict.fromkeys(problems)))
        if len(whole.samples):
            return whole
    causes = listed(problems)
    raise LabelerError(f"There is nothing to score: no label falls on data in this range.{causes}")


def score(
    probe: int,
    samples: Samples,
    predictions: Predictions,
    labels: LabelSet,
    models: Iterable[Model],
    *,
    simulated: bool,
) -> Evaluation:
    """Score predictions that are at hand. `models` holds the ones that made them.

    A label of an own class that none of them knows counts as its parent region.
    """
    if len(samples) and labels.simulated not in (None, simulated):
        kinds = ("real", "simulated") if simulated else ("simulated", "real")
        raise LabelerError("The labels are of {} data, and these data are {}.".format(*kinds))
    by_hash = {model.hash: model for model in models}
    known = {token for model in by_hash.values() for token in model.card.classes}
    has_output = np.array([column.token in known for column in predictions.columns])
    columns = tuple(compress(predictions.columns, has_output))
    codes, provenance_id = labels.at(probe, samples)
    rows = np.zeros(len(samples), _SAMPLE)
    rows["epoch"], rows["probe"] = samples.epoch, probe
    basis = basis_of(codes, provenance_id, labels.provenance, predictions.codes)
    rows["use"][np.isin(basis, (Basis.BULK_ACCEPTED, Basis.LEFT_UNCHANGED))] = Use.OTHER_PREDICTION
    rows["use"][np.isin(basis, (Basis.CORRECTION, Basis.REVIEW_CORRECTION))] = Use.CORRECTION
    rows["unchanged"] = np.where(basis == Basis.REVIEW_CORRECTION, codes == predictions.codes, -1)
    answers = labels.answers_at(probe, samples)
    audited = answers != UNLABELLED
    codes = np.where(audited, answers, codes)
    rows["truth"] = _in_columns(codes, labels.classes, columns)
    days = utc.days(samples.epoch)
    for number, identity in enumerate(predictions.models):
        model, own = by_hash[identity.sha256], predictions.model == number
        lineage = {ModelId("", each).short_hash for each in (model.hash, *model.card.ancestors)}
        proposed = [index for index, each in enumerate(labels.provenance) if each.model in lineage]
        seen = model.card.simulated_days if simulated else model.card.days
        rows["use"][own & np.isin(provenance_id, proposed)] = Use.OWN_PREDICTION
        itself = [n for n in proposed if labels.provenance[n].model == identity.short_hash]
        unchanged = np.isin(provenance_id, itself) & (basis == Basis.LEFT_UNCHANGED)
        rows["unchanged"][own & unchanged] = 1
        rows["use"][own & audited] = Use.SCORED
        rows["use"][own & np.isin(days, np.array(seen, "M8[D]"))] = Use.TRAINED_ON
    kept = (codes != UNLABELLED) & (predictions.model >= 0)
    used = tuple(predictions.models[number] for number in np.unique(predictions.model[kept]))
    probability = predictions.probability[kept][:, has_output]
    if not (rows["unchanged"][basis == Basis.LEFT_UNCHANGED] == 1).any():
        rows["unchanged"] = -1  # It was another model's proposals that were reviewed.
    remarks, scored = list(labels.remarks), kept & (rows["use"] == Use.SCORED) & ~audited
    from_models = [n for n, each in enumerate(labels.provenance) if each.from_a_model]
    if np.isin(provenance_id[scored], from_models).any():
        remarks.append("Labels from another model's output give agreement with it, not accuracy.")
    return Evaluation(rows[kept], probability, columns, used, simulated, remarks=remarks)


def joined(parts: Sequence[Evaluation]) -> Evaluation:
    """Several spacecraft or stretches, scored with the same columns, as one."""
    return replace(
        parts[0],
        samples=np.concatenate([part.samples for part in parts]),
        probability=np.concatenate([part.probability for part in parts]),
        models=tuple(dict.fromkeys(model for part in parts for model in part.models)),
        remarks=list(dict.fromkeys(remark for part in parts for remark in part.remarks)),
    )


def _in_columns(
    codes: Codes, classes: Sequence[RegionClass], columns: Sequence[RegionClass]
) -> Codes:
    known = {column.token: column.code for column in columns}
    return map_codes(codes, {c.code: known.get(c.token, c.parent) for c in classes}, UNK)
