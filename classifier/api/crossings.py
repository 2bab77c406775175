"""Crossings as a table."""

import numpy as np
import pandas as pd

from classifier.api.common import model_name, no_progress
from classifier.workflows.crossings import Searcher
from labeler.api.frames import timestamps
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.arrays import Array
from labeler.selection.arguments import Data, PathLike, Time, checked_probe, paths_of, span


def find_crossings(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Bow-shock and magnetopause crossings: from a project's labels, and else from the model.

    `data` may also be files or a folder of predictions, as for the `crossings` command.
    """
    searcher = Searcher(*span(start, stop), checked_probe(probe), model_name(model), progress)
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
