"""What `classifier` exports for scripts and notebooks: all that involves a model."""

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from classifier.evaluation import evaluation, report
from classifier.models.catalogue import keep, starting_point
from classifier.prediction.batch import Batch, Classified
from classifier.training.from_labels import check_model_output, project_labels, train_on_labels
from classifier.training.settings import EpochResult, TrainingRequest
from classifier.workflows import comparing, exporting, plotting
from classifier.workflows.crossings import Searcher
from labeler.api.frames import categories, timestamps
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.arrays import Array
from labeler.classes import REGIONS, parent_regions
from labeler.errors import LabelerError
from labeler.exchange.agreement import Level
from labeler.exchange.table import STORED_ORIGINS
from labeler.predictions.predictions import columns_of
from labeler.project.project import Project, is_project
from labeler.selection.arguments import Data, PathLike, Time, checked_probe, path_of, paths_of, span
from labeler.selection.selection import selected


def _quietly(share: float, what: str) -> None:
    pass


def _name(model: PathLike | None) -> str | None:
    return None if model is None else str(model)


def _joined(values: Collection[object]) -> str:
    """As a command takes them. Text is passed on as it is."""
    return values if isinstance(values, str) else ",".join(map(str, values))


def classify(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = _quietly,
) -> pd.DataFrame:
    """A row for each sample, with the columns of the `classify` command.

    `model` is a name or a file; by default the project's choice, or `auto`.
    """
    with selected(data, start, stop, probe) as chosen:
        batch = Batch.of(chosen, _name(model))
    months, problems = [], list(chosen.archive.problems)
    for each in batch.run(progress=progress):
        problems += each.problems
        months += [_month(batch, each)] if len(each.samples) else []
    if not months:
        raise chosen.empty(problems)
    table = pd.concat(months)
    table.attrs.update(simulated=batch.simulated, problems=warn_of(problems))
    return table


def _month(batch: Batch, each: Classified) -> pd.DataFrame:
    predictions, classes = each.predictions, columns_of(batch.classes)
    shown = np.hstack([predictions.regions, predictions.probability[:, len(REGIONS) :]])
    columns: dict[str, Any] = {
        "epoch_tt2000": each.samples.epoch,
        "probe": each.month.probe,
        "label": categories(parent_regions(predictions.codes, batch.classes), batch.classes),
        **{f"p_{c.token.lower()}": column for c, column in zip(classes, shown.T, strict=True)},
    }
    if len(classes) > len(REGIONS):
        columns["class"] = categories(predictions.codes, batch.classes)
    names = pd.Index([str(model.id) for model in batch.choice.models])
    number = names.get_indexer(pd.Index(list(map(str, predictions.models))))
    columns["model"] = pd.Categorical.from_codes(number[predictions.model], names)
    return pd.DataFrame(columns, timestamps(each.samples.epoch))


def find_crossings(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = _quietly,
) -> pd.DataFrame:
    """Bow-shock and magnetopause crossings: from a project's labels, and else from the model.

    `data` may also be files or a folder of predictions, as for the `crossings` command.
    """
    searcher = Searcher(*span(start, stop), checked_probe(probe), _name(model), progress)
    search = searcher.sources(paths_of(data))

    def column(name: str, kind: type) -> Array:
        return np.array([getattr(each, name) for each in search.crossings], kind)

    position = column("position_re", float).reshape(-1, 3)
    columns = {
        "epoch_tt2000": column("time", np.int64),
        "probe": column("probe", int),
        "kind": column("kind", str),
        "direction": column("direction", int),
        **{name: timestamps(column(name, np.int64)) for name in ("earliest", "latest")},
        **{f"{axis}_gse_re": values for axis, values in zip("xyz", position.T, strict=True)},
        "confidence": column("confidence", float),
        **{name: column(name, str) for name in ("source", "burst", "verdict")},
    }
    table = pd.DataFrame(columns, timestamps(column("time", np.int64)))
    table.attrs.update(simulated=search.simulated, problems=warn_of(searcher.problems))
    return table


def train(
    project: PathLike,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    arch: Literal["compact", "spectrum", "paper"] | None = None,
    start_from: PathLike | None = None,
    paper_recipe: bool = False,
    epochs: int | None = None,
    samples: int = TrainingRequest.samples,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = _quietly,
) -> pd.DataFrame:
    """As the `train` command. Returns each epoch's losses and accuracies.

    `attrs["model"]` is the name under which the project keeps the model.
    """
    path, history, plans = path_of(output), list[EpochResult](), list[object]()
    with Project(path_of(project)) as opened:
        parent = None if start_from is None else starting_point(str(start_from), opened)
        check_model_output(path, parent, overwrite)
        request = TrainingRequest(arch, parent, paper_recipe, epochs, samples, seed)
        labelled = project_labels(opened, checked_probe(probe), *span(start, stop), progress)
        problems = warn_of(p for timeline, _ in labelled for p in timeline.archive.problems)
        watch: dict[str, Callable[..., None]] = {
            "on_plan": plans.append,
            "on_epoch": history.append,
        }
        model = train_on_labels(path, labelled, request, opened.classes, progress=progress, **watch)
        name = keep(opened, model)
    table = pd.DataFrame(history).set_index("number").rename_axis("epoch")
    simulated = labelled[0][0].simulated
    table.attrs.update(model=name, plan=str(plans[0]), simulated=simulated, problems=problems)
    return table


@dataclass(frozen=True, eq=False)
class Score:
    """What `evaluate` finds. It prints as the command's report."""

    accuracy: float
    confusion: pd.DataFrame
    """Samples, with a row for each label and a column for each prediction."""
    figures: dict[str, Any]
    """All that the command writes as JSON, with the kind of data and what was left out."""
    problems: list[str]
    _text: str

    def __repr__(self) -> str:
        return self._text


def evaluate(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    labels: PathLike | None = None,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = _quietly,
) -> Score:
    """Score a model against a project's labels or a label file, on days that it never saw."""
    with selected(data, start, stop, probe) as chosen:
        file = None if labels is None else path_of(labels)
        found = evaluation.evaluate_selection(chosen, file, _name(model), progress)
    scores, text = found.scores, report.as_text(found)
    if not len(scores):
        raise LabelerError(f"{text}\nA score needs labels on other days, or another model.")
    confusion = _matrix(scores.confusion, report.tokens(scores), "label", "predicted")
    return Score(scores.accuracy, confusion, report.as_data(found), warn_of(found.problems), text)


def _matrix(counts: Array, tokens: Sequence[str], rows: str, columns: str) -> pd.DataFrame:
    return pd.DataFrame(counts, pd.Index(tokens, name=rows), pd.Index(tokens, name=columns))


@dataclass(frozen=True, eq=False)
class Agreement:
    """What `compare` finds, on the times that both tracks label."""

    share: float
    kappa: float
    simulated: bool
    confusion: pd.DataFrame = field(repr=False)
    disagreements: pd.DataFrame = field(repr=False)
    """Intervals with the second track's label, as `labeler.write_labels` takes them."""


def compare(
    source: PathLike,
    track: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    level: Literal["classes", "regions", "coarse"] = "classes",
) -> Agreement:
    """A project's labels or a label file, against a file, a reference track's name, or `model`."""
    path = path_of(source)
    if level not in tuple(Level):
        raise LabelerError(f"there is no level {level!r}; choose {', '.join(Level)}")
    with Project(path) if is_project(path) else nullcontext() as project:
        names = comparing.LABELS if project else str(path), str(track)
        times = span(start, stop)
        found = comparing.compare(project, names, checked_probe(probe), *times, Level(level))
    agreement, rows = found.agreement, found.agreement.disagreements
    if not agreement.confusion.any():
        raise LabelerError(f"{source} and {track} label no time in common")
    warn_of(found.problems)
    differing = {edge: timestamps(rows[edge]) for edge in ("start", "stop")}
    exact = {f"{edge}_tt2000": rows[edge] for edge in differing}
    return Agreement(
        agreement.share,
        agreement.kappa,
        found.simulated,
        _matrix(agreement.confusion, agreement.tokens, *names),
        pd.DataFrame({**differing, "label": categories(rows["code"], found.classes), **exact}),
    )


def export(
    project: PathLike,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    format: str | None = None,
    probe: int | None = None,
    labels: Collection[Literal["painted", "accepted", "imported"]] | None = None,
    crossings: bool = False,
    keep_gaps: bool = False,
    balanced: bool = False,
    split: Sequence[float] = exporting.USUAL_SPLIT,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = _quietly,
) -> list[Path]:
    """As the `export` command. Returns the files that it wrote."""
    wanted = exporting.Export(
        path_of(output),
        format,
        *span(start, stop),
        probe=checked_probe(probe),
        origins=STORED_ORIGINS if labels is None else exporting.parse_origins(_joined(labels)),
        overwrite=overwrite,
        crossings=crossings,
        keep_gaps=keep_gaps,
        balanced=balanced,
        split=exporting.parse_split(_joined(split)),
        seed=seed,
    )
    with Project(path_of(project)) as opened:
        done = exporting.export(opened, wanted, progress)
    warn_of(done.problems)
    return done.files


def plot(
    data: Data,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    per: Literal["range", "day", "crossing"] = "range",
    minutes: float = 5,
    overwrite: bool = False,
) -> list[Path]:
    """As the `plot` command, into a .pdf, .svg or .png file. Returns the files that it wrote."""
    if per not in ("range", "day", "crossing") or minutes <= 0:
        raise LabelerError("per= is one of range, day, crossing, and minutes= is positive")
    with selected(data, start, stop, probe) as chosen:
        done = plotting.plot(chosen, path_of(output), _name(model), per, minutes, overwrite)
    warn_of(done.problems)
    return done.files
