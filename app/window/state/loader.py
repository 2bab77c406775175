"""Joining whatever the cache holds into what the window draws. This runs off its thread."""

from dataclasses import dataclass
from pathlib import Path

from app.window.state.detail import DataDetail, PredictionDetail
from app.window.state.memory import release_small_arrays
from classifier.models.catalogue import Choice, choose
from classifier.prediction.by_day import LostPredictions, predicted_pairs, predictions_by_day
from labeler.archive.files import scan
from labeler.archive.summaries import Source, Summary, files_of, is_cached, summarise
from labeler.archive.timeline import Timeline, join, sources_of
from labeler.classes import RegionClass
from labeler.errors import LabelerError
from labeler.predictions.predictions import Predictions
from labeler.project.project import Project


@dataclass(frozen=True)
class Wanted:
    project: Path
    roots: list[Path]
    probe: int | None
    simulated: bool | None
    model: str
    classes: tuple[RegionClass, ...]
    rescan: bool
    """Look through the folders again."""
    indexed: bool
    """Every file has been tried, so one that the cache lacks has a problem to be named."""


@dataclass(frozen=True)
class Loaded:
    """A part that has not changed is the same object as the last time."""

    probes: list[int]
    data: DataDetail
    predicted: PredictionDetail
    choice: Choice | None
    model_error: str
    unread: int
    """How many files are yet to be indexed."""


def _slot_of(source: Source) -> object:
    file = files_of(source)[0]
    return type(source), file.probe, file.rate, file.start


def _failed(summary: Summary | None) -> bool:
    return bool(summary and summary.io_failed)


def _unless_cached(summary: Summary | None) -> Summary | None:
    return summary if summary and (summary.io_failed or summary.uncached) else None


class Loader:
    """Remembers what it has joined, so that a load with no news costs little."""

    def __init__(self) -> None:
        self._archive = scan([])
        self._summaries: dict[Source, Summary | None] = {}
        """Those that are shown. Once all are joined, what the cache has is None."""
        self._choices: dict[str, Choice] = {}
        self._joined: object = None
        self._joined_parts: object = None
        self.data = DataDetail(join(1, {}))
        samples = self.data.timeline.samples
        self.predicted = PredictionDetail(samples, Predictions.on(samples))

    def load(self, wanted: Wanted) -> Loaded:
        if wanted.rescan:
            self._archive = scan(wanted.roots)
            self._summaries = {s: kept for s, kept in self._summaries.items() if not _failed(kept)}
        probes = self._archive.probes
        probe = wanted.probe if wanted.probe in probes else next(iter(probes), wanted.probe or 1)
        sources = sources_of(self._archive.select(probe))
        ready = {s for s in sources if s in self._summaries or wanted.indexed or is_cached(s)}
        timeline = self._join_news(probe, sources, ready, wanted.simulated)
        if not (unread := len(sources) - len(ready)):
            self._summaries = {s: _unless_cached(kept) for s, kept in self._summaries.items()}
        if timeline:
            release_small_arrays()
            self.data = DataDetail(timeline)
        choice, error = None, ""
        try:
            choice = self._choice(wanted)
        except LabelerError as unusable:
            error = str(unusable)
        self._join_predictions(self.data.timeline, choice, wanted.classes)
        return Loaded(probes, self.data, self.predicted, choice, error, unread)

    def _join_news(
        self, probe: int, sources: list[Source], ready: set[Source], simulated: bool | None
    ) -> Timeline | None:
        """None if the last timeline still holds."""
        known = self._summaries
        # A slot that gains a file keeps showing what it had, until it has been read again.
        before = {_slot_of(source): source for source in known}
        shown = (source if source in ready else before.get(_slot_of(source)) for source in sources)
        self._summaries = {s: known[s] if s in known else summarise(s) for s in shown if s}
        problems, unused = self._archive.problems, self._archive.unused
        read = [(source, _failed(kept)) for source, kept in self._summaries.items()]
        if (joined := (probe, read, problems, unused, simulated)) == self._joined:
            return None
        summaries = {source: kept or summarise(source) for source, kept in self._summaries.items()}
        timeline = join(probe, summaries, problems, simulated, unused)
        self._summaries, self._joined = {**summaries}, joined
        return timeline

    def _choice(self, wanted: Wanted) -> Choice:
        if wanted.model not in self._choices:
            with Project(wanted.project) as project:
                # Only the last is remembered, because retraining gives a name to another model.
                self._choices = {wanted.model: choose(wanted.model, project)}
        return self._choices[wanted.model]

    def _join_predictions(
        self, timeline: Timeline, choice: Choice | None, classes: tuple[RegionClass, ...]
    ) -> None:
        pairs = predicted_pairs(timeline, choice) if choice else []
        while (joined_parts := (self._joined, pairs, choice, classes)) != self._joined_parts:
            try:
                predictions = predictions_by_day(timeline, pairs, choice, classes)
                predicted = PredictionDetail(timeline.samples, predictions)
            except LostPredictions as error:
                pairs = [pair for pair in pairs if pair not in error.lost]
            else:
                self.predicted, self._joined_parts = predicted, joined_parts
