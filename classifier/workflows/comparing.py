"""Comparing tracks that are named: a project's labels, its model, a reference track or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from classifier.models.catalogue import choose
from classifier.prediction.joining import cached_predictions
from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.classes import DEFAULT_CLASSES, RegionClass, tokens_by_code
from labeler.errors import LabelerError, Problem, option
from labeler.exchange.agreement import Level, TrackAgreement
from labeler.exchange.contents import ANY_PROBE, Contents, SampleLabels
from labeler.exchange.reading import read_labels
from labeler.exchange.references import References
from labeler.exchange.stored import contents_of, ion_timeline
from labeler.labels.intervals import clipped
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.words import counted

LABELS: Final = "labels"
MODEL: Final = "model"


@dataclass(frozen=True)
class Comparison:
    agreement: TrackAgreement
    classes: Sequence[RegionClass]
    simulated: bool
    problems: Sequence[Problem]

    def longest_disagreements(self, most: int = 10) -> list[str]:
        rows, tokens = self.agreement.disagreements, tokens_by_code(self.classes)
        if not len(rows):
            return []
        longest = rows[np.argsort(rows["start"] - rows["stop"], kind="stable")[:most]]
        return [f"They differ in {counted(len(rows), 'place')}. The longest:"] + [
            f"  {utc.show(start)} for {utc.duration(stop - start)}, "
            f"where the second says {tokens[code]}"
            for start, stop, code, _ in longest.tolist()
        ]


def compare(
    project: Project | None,
    names: tuple[str, str],
    probe: int | None = None,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    level: Level = Level.CLASSES,
    progress: Progress = no_progress,
) -> Comparison:
    """With a project, its samples are counted. Without one, both names are files."""
    classes = project.classes if project else DEFAULT_CLASSES
    sides: dict[str, Contents] = {}
    for name in names:
        if not (project and name == MODEL):
            sides[name] = _side(project, name, classes)
            classes = tuple(sides[name].classes)
    kinds = {side.simulated for side in sides.values()} | {project.simulated if project else None}
    if {True, False} <= kinds:
        raise LabelerError("simulated and real labels are never compared with each other")
    probe = probe or _common_probe(list(sides.values())) or (project.only_probe() if project else 1)
    rows = {name: clipped(side.of_probe(probe), start, stop) for name, side in sides.items()}
    for own in filter(len, rows.values()):
        start, stop = max(start, int(own["start"][0])), min(stop, int(own["stop"][-1]))
    timeline = ion_timeline(project, probe, start, stop, progress) if project else None
    if project and timeline and MODEL in names:
        rows[MODEL] = clipped(_predicted(project, timeline).intervals(), start, stop)
    listed = (
        Samples(side.samples[probe].epoch) for side in sides.values() if probe in side.samples
    )
    samples = timeline.samples if timeline and len(timeline.samples) else next(listed, None)
    agreement = TrackAgreement.between(rows[names[0]], rows[names[1]], classes, samples, level)
    simulated = True in kinds or bool(timeline and timeline.simulated)
    problems = timeline.archive.problems if timeline else ()
    return Comparison(agreement, classes, simulated, problems)


def _side(project: Project | None, name: str, classes: Sequence[RegionClass]) -> Contents:
    if project and name == LABELS:
        return contents_of(project).in_classes(classes)
    if project and not Path(name).exists():
        try:
            side = References(project.history).get(name).contents().in_classes(classes)
        except LabelerError as error:
            raise LabelerError(
                f"'{name}' is not {LABELS}, {MODEL} or a file, and {error}"
            ) from None
    else:
        side = read_labels(Path(name), classes)
    if not side.interval_count:
        raise LabelerError(f"{name} has no labelled intervals to compare")
    return side


def _common_probe(sides: list[Contents]) -> int | None:
    named = [set(side.intervals) for side in sides if set(side.intervals) - {ANY_PROBE}]
    common = set.intersection(*named) if named else set()
    if named and len(common) != 1:
        cause = f"several spacecraft; choose one with {option('probe')}"
        raise LabelerError(f"the two tracks have in common {cause if common else 'no spacecraft'}")
    return next(iter(common), None)


def _predicted(project: Project, timeline: Timeline) -> SampleLabels:
    where = project.archive(), timeline.probe, timeline.samples
    predictions = cached_predictions(
        *where, choose(None, project), project.classes, timeline.simulated
    )
    if not predictions.models:
        raise LabelerError("the model has predicted nothing there yet; run classify on the project")
    return SampleLabels(timeline.samples.epoch, predictions.codes, None)
