"""How much of each class a project has."""

import numpy as np
import pandas as pd

from labeler.analysis.statistics import count_classes
from labeler.api.problems import warn_of
from labeler.classes import tokens_by_code
from labeler.exchange.stored import ion_timeline
from labeler.project.project import Project
from labeler.selection.arguments import PathLike, Time, checked_probe, path_of, span
from labeler.selection.coverage import nothing_found


def statistics(
    project: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
) -> pd.DataFrame:
    """Count a project's samples by class, as the window's Statistics view does.

    Parameters
    ----------
    project : path
        The project's folder.
    start, stop : time, optional
        The range in UTC; the stop is exclusive. By default, all the data.
    probe : int, optional
        The spacecraft, needed only if the project has several.

    Returns
    -------
    pandas.DataFrame
        A row for each `period` (a month, and `All` if there are several) and `label` (a class, or
        `unlabelled`), with `samples`, `hours`, the `fraction` of the period, and how many samples
        are `painted`, `accepted`, `imported` and `checked`.
    """
    times = span(start, stop)
    with Project(path_of(project)) as opened:
        probe = checked_probe(probe) or opened.only_probe()
        timeline, store = ion_timeline(opened, probe, *times), opened.labels
        part, classes = timeline.samples.within(*times), opened.classes
        if part.start == part.stop:
            raise nothing_found(opened.archive(), probe, *times)
    codes, number = store.at(probe, timeline.samples.centre[part])
    tokens, checked = tokens_by_code(classes), store.checked(number)
    table = pd.DataFrame(
        {
            "period": each.period,
            "label": tokens.get(each.code, "unlabelled"),
            "samples": each.samples,
            "hours": each.hours,
            "fraction": each.fraction,
            **dict(zip(("painted", "accepted", "imported"), each.by_origin, strict=True)),
            "checked": np.count_nonzero(checked[each.part] & (codes[each.part] == each.code)),
        }
        for each in count_classes(
            timeline.samples.epoch[part], codes, store.origins(number), classes
        )
    )
    table.attrs.update(simulated=timeline.simulated, problems=warn_of(timeline.archive.problems))
    return table
