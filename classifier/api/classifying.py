"""Predictions as a table."""

from typing import Any

import numpy as np
import pandas as pd

from classifier.api.common import model_name, no_progress
from classifier.prediction.batch import Batch, Classified
from labeler.api.frames import categories, timestamps
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.classes import REGIONS, parent_regions
from labeler.predictions.predictions import columns_of
from labeler.selection.arguments import Data, PathLike, Time
from labeler.selection.selection import selected


def classify(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """A row for each sample, with the columns of the `classify` command.

    `model` is a name or a file; by default the project's choice, or `auto`.
    """
    with selected(data, start, stop, probe) as chosen:
        batch = Batch.of(chosen, model_name(model))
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
