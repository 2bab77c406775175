"""Labels with a row for each sample: what every per-sample export starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from labeler.archive.files import DataFile
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes, Epochs, Indices
from labeler.classes import DEFAULT_CLASSES, UNLABELLED, RegionClass
from labeler.exchange.label_kinds import ALL_LABELS, of_kinds
from labeler.labels.intervals import NO_PROVENANCE, Origin, Provenance
from labeler.predictions.predictions import Predictions
from labeler.project.notes import Note
from labeler.project.project import Project


@dataclass(frozen=True)
class LabelTable:
    probe: int
    epoch: Epochs
    codes: Codes
    provenance_id: Array
    """Index into `provenance`, or `NO_PROVENANCE`."""
    provenance: Sequence[Provenance]
    probability: Array
    """(N, 4) as the model gave them; NaN where it has not run."""
    model: Array
    """Index into `models`, or -1."""
    models: Sequence[str]
    sources: Sequence[DataFile]
    simulated: bool
    classes: Sequence[RegionClass] = DEFAULT_CLASSES
    notes: Sequence[Note] = ()

    def rows(self, chosen: Indices) -> LabelTable:
        """Some rising rows, with only the provenance, sources and notes that bear on them."""
        epoch, provenance_id = self.epoch[chosen], self.provenance_id[chosen]
        used = np.unique(provenance_id[provenance_id != NO_PROVENANCE])
        start, stop = int(epoch[0]), int(epoch[-1]) + 1
        return replace(
            self,
            epoch=epoch,
            codes=self.codes[chosen],
            provenance_id=np.where(
                provenance_id == NO_PROVENANCE, NO_PROVENANCE, np.searchsorted(used, provenance_id)
            ),
            provenance=[self.provenance[number] for number in used],
            probability=self.probability[chosen],
            model=self.model[chosen],
            sources=[file for file in self.sources if file.may_overlap(start, stop)],
            notes=[note for note in self.notes if note.start < stop and note.stop > start],
        )

    @property
    def origins(self) -> Array:
        return np.array([*(p.origin for p in self.provenance), NO_PROVENANCE], np.int8)[
            self.provenance_id
        ]

    @property
    def checked(self) -> Array:
        """1 where a person looked at the label, and 0 elsewhere."""
        return np.array([*(p.checked for p in self.provenance), 0], np.int8)[self.provenance_id]

    @classmethod
    def predicted(
        cls,
        probe: int,
        epoch: Epochs,
        predictions: Predictions,
        sources: Sequence[DataFile],
        simulated: bool,
    ) -> LabelTable:
        """A model's predictions, as they are."""
        provenance = [
            Provenance(Origin.PREDICTED, str(model), model=model.short_hash)
            for model in predictions.models
        ]
        return cls(
            probe,
            epoch,
            predictions.codes,
            predictions.model,
            provenance,
            predictions.regions,
            *predictions.sources(),
            sources,
            simulated,
        )

    @classmethod
    def labelled(
        cls,
        project: Project,
        timeline: Timeline,
        predictions: Predictions,
        part: slice = slice(None),
        kinds: str = ALL_LABELS,
    ) -> LabelTable:
        """A project's labels on a non-empty slice of samples. Other kinds count as unlabelled."""
        samples = timeline.samples
        codes, provenance_id = project.labels.at(timeline.probe, samples.centre[part])
        left_out = ~of_kinds(project.labels.provenance, kinds)[provenance_id]
        codes[left_out] = UNLABELLED
        used = np.unique(provenance_id[~left_out])
        return cls(
            timeline.probe,
            samples.epoch[part],
            codes,
            np.where(left_out, NO_PROVENANCE, np.searchsorted(used, provenance_id)),
            [project.labels.provenance[number] for number in used],
            predictions.regions[part],
            *predictions.sources(part),
            timeline.archive.select(timeline.probe, *samples.span(part)).files,
            timeline.simulated,
            project.classes,
        )
