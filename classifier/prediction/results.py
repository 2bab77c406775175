"""Writing a batch's predictions: one CSV, one label CDF, or a folder with a CDF for each month."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from classifier.prediction.batch import Batch, Classified
from classifier.prediction.columns import TextColumn, prediction_columns
from classifier.prediction.files import SlotPredictor, predict_here
from classifier.prediction.monthly import unfinished, write_month
from labeler import utc
from labeler.arrays import Array
from labeler.classes import tokens_by_code
from labeler.errors import LabelerError, Problem
from labeler.exchange.formats.istp import write_label_cdf
from labeler.exchange.formats.spreadsheet import as_text
from labeler.output import atomic_output, check_output
from labeler.progress import Progress, no_progress


@dataclass
class Written:
    """What a run did."""

    files: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    """Months that an earlier run had finished."""
    counts: Counter[str] = field(default_factory=Counter)
    """Samples in `files`, by the token of their label."""
    problems: list[Problem] = field(default_factory=list)


def write_results(
    batch: Batch,
    output: Path,
    *,
    overwrite: bool = False,
    predict: SlotPredictor = predict_here,
    progress: Progress = no_progress,
) -> Written:
    """Classify into a `.csv`, a `.cdf`, or a folder. With no samples, nothing is written."""
    written = Written()
    kind = "" if output.is_dir() else output.suffix.lower()
    if kind not in ("", ".csv", ".cdf") or str(output) == "-":
        raise LabelerError(f"{output}: name a .csv file, a .cdf file, or a folder with no suffix")
    if kind:
        check_output(output, overwrite)
    else:
        batch, written.kept, written.problems = unfinished(batch, output, overwrite)
    if kind == ".cdf" and len(probes := sorted({month.probe for month in batch.months})) > 1:
        raise LabelerError(
            f"A label CDF holds one spacecraft, and there are {len(probes)}. "
            "Choose one with --probe, or write a .csv file or a folder."
        )
    with closing(batch.run(predict, progress)) as run:
        months = _tallied(batch, run, written)
        if not kind:
            for each in months:
                written.files.append(write_month(batch, each, output))
        elif first := next(months, None):
            write = _write_csv if kind == ".csv" else _write_cdf
            write(batch, chain([first], months), output, overwrite)
            written.files.append(output)
    written.problems = list(dict.fromkeys(written.problems))
    return written


def _tallied(batch: Batch, run: Iterable[Classified], written: Written) -> Iterator[Classified]:
    """The months that have samples."""
    tokens = tokens_by_code(batch.classes)
    for each in run:
        written.problems += each.problems
        for code, count in zip(*np.unique(each.predictions.codes, return_counts=True), strict=True):
            written.counts[tokens[code]] += int(count)
        if len(each.samples):
            yield each


def _write_csv(batch: Batch, months: Iterable[Classified], path: Path, overwrite: bool) -> None:
    with (
        atomic_output(path, overwrite=overwrite) as scratch,
        scratch.open("w", newline="", encoding="utf-8") as stream,
    ):
        for number, each in enumerate(months):
            columns = prediction_columns(batch, each)
            if number == 0:
                stream.write(_csv_line(["time", *columns]) + "\n")
            # One format for a whole row takes a third of the time that `csv` needs.
            formats, cells = zip(*map(_cells, columns.values()), strict=True)
            row = ",".join(["%s", *formats]) + "\n"
            times = utc.iso_array(each.samples.epoch).tolist()
            stream.writelines(map(row.__mod__, zip(times, *cells, strict=True)))


def _csv_line(texts: list[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(texts)
    return line.getvalue().removesuffix("\r\n")


def _cells(column: Array | TextColumn) -> tuple[str, list[object]]:
    """A column's format, and the values for it."""
    if isinstance(column, TextColumn):
        texts = np.array([_csv_line([as_text(text)]) for text in column.texts], object)
        return "%s", texts[column.positions].tolist()
    if column.dtype == bool:
        return _cells(TextColumn(column.astype(np.int8), ["false", "true"]))
    return "%.6f" if column.dtype.kind == "f" else "%d", column.tolist()


def _write_cdf(batch: Batch, months: Iterable[Classified], path: Path, overwrite: bool) -> None:
    tables = [batch.table(each) for each in months]
    provenance = {each.source: each for table in tables for each in table.provenance}
    sources = list(provenance)
    models = list(dict.fromkeys(name for table in tables for name in table.models))
    provenance_id = [
        _renumbered(t.provenance_id, [each.source for each in t.provenance], sources)
        for t in tables
    ]
    whole = replace(
        tables[0],
        epoch=np.concatenate([table.epoch for table in tables]),
        codes=np.concatenate([table.codes for table in tables]),
        probability=np.concatenate([table.probability for table in tables]),
        provenance_id=np.concatenate(provenance_id),
        provenance=list(provenance.values()),
        model=np.concatenate([_renumbered(t.model, t.models, models) for t in tables]),
        models=models,
        sources=list(dict.fromkeys(file for table in tables for file in table.sources)),
    )
    write_label_cdf(path, whole, overwrite=overwrite)


def _renumbered(index: Array, names: Sequence[str], every_name: list[str]) -> Array:
    return np.asarray(np.array([every_name.index(name) for name in names], np.int8)[index])
