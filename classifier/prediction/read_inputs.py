"""Reading samples that lie scattered over many files into one array of a network's input."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate
from typing import Final

import numpy as np

from classifier.models.inputs import RECIPES, prepare
from classifier.prediction.files import READERS
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes, Indices, Mask, runs
from labeler.ions import Distributions
from labeler.progress import Progress

_PREPARED_TOGETHER: Final = 64

Labelled = tuple[Timeline, Codes]
"""One spacecraft's samples, and the code of each."""


def read_inputs(
    labelled: Sequence[Labelled], drawn: Indices, rows: Indices, recipe: str, progress: Progress
) -> tuple[Array, Mask]:
    """The network's input for the `drawn` samples of the timelines end to end, put in `rows`."""
    values = np.zeros((len(drawn), *RECIPES[recipe].shape), np.float16)
    valid = np.zeros(len(drawn), bool)

    def read(timeline: Timeline, chosen: Indices, into: Indices) -> int:
        in_3d = RECIPES[recipe].needs_distributions
        done = 0
        for ions in _distributions(timeline, chosen) if in_3d else [timeline.spectra(chosen)]:
            inputs = prepare(recipe, ions)
            here = into[done : (done := done + len(ions.epoch))]
            values[here], valid[here] = inputs.values, inputs.valid
        return done

    files, offset = [], 0
    for timeline, codes in labelled:
        own = (drawn >= offset) & (drawn < offset + len(codes))
        chosen, into = drawn[own] - offset, rows[own]
        for first, stop in zip(*runs(timeline.dist_file[chosen]), strict=True):
            files.append((timeline, chosen[first:stop], into[first:stop]))
        offset += len(codes)
    readers = ThreadPoolExecutor(READERS)
    try:
        for done in accumulate(readers.map(lambda file: read(*file), files)):
            progress(done / len(drawn), "Reading the samples")
    finally:
        readers.shutdown(cancel_futures=True)
    return values, valid


def _distributions(timeline: Timeline, chosen: Indices) -> Iterator[Distributions]:
    """One file's samples. Drawn ones mostly come singly, and are quicker to prepare together."""
    waiting: list[Distributions] = []
    count = 0
    for indices, ions in timeline.distributions(chosen):
        waiting.append(ions)
        count += len(indices)
        if count >= _PREPARED_TOGETHER or indices[-1] == chosen[-1]:
            names = ("epoch", "energy_ev", "phi_deg", "psd")
            joined = {name: np.concatenate([vars(w)[name] for w in waiting]) for name in names}
            yield replace(ions, **joined)
            waiting, count = [], 0


def closed_up(values: Array, kept: Mask) -> Array:
    """`values[kept]` in place, as a second copy may not fit into memory."""
    for row, source in enumerate(np.flatnonzero(kept)):
        values[row] = values[source]
    return values[: np.count_nonzero(kept)]
