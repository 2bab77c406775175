"""Where each sample lies among the others, by its distribution, spectrum or embedding."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final

import numpy as np
from threadpoolctl import threadpool_limits

from labeler import cache, utc
from labeler.analysis.pca import Components, principal_components
from labeler.archive.cdf import Unreadable
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, Indices
from labeler.errors import Problem
from labeler.predictions.predictions import Predictions
from labeler.progress import Progress, no_progress

SPECTRUM_EV: Final = np.geomspace(12.0, 17_000.0, 32)
"""Spectra are compared on these energies, which every usual table covers."""
APART: Final = 10 * utc.MINUTE
"""Samples closer in time than this are alike for no interesting reason."""

_LEAST_FLUX: Final = 1e3
_ROWS_AT_ONCE: Final = 16_384
_DISTRIBUTIONS_AT_ONCE: Final = 400
_READERS: Final = min(os.cpu_count() or 1, 4)


def log_distributions(psd: Floats) -> tuple[Array, Floats]:
    """Which samples have counts and no fill, and for those the paper's steps 1 and 2, flat."""
    cells = psd.reshape(len(psd), -1)
    highest = cells.max(axis=1)
    usable = (highest > 0) & np.isfinite(highest) & (cells.min(axis=1) >= 0)
    cells = cells if usable.all() else cells[usable]
    # Positive floats order as their bits do, and subtracting one wraps the zeros to the top.
    least = ((cells.view(np.uint32) - np.uint32(1)).min(axis=1, keepdims=True) + 1).view(np.float32)
    logs = np.maximum(cells, least)
    return usable, np.log10(logs, out=logs)


def _entry(timeline: Timeline) -> Path:
    files = (file for slot in timeline.archive.ion_slots for file in slot.files)
    return cache.entry("maps", *(file.identity for file in files))


def cached_distribution_map(timeline: Timeline) -> Components | None:
    stored = cache.load(_entry(timeline), Components)
    return Components(**stored) if stored else None


def distribution_map(
    timeline: Timeline,
    progress: Progress = no_progress,
    on_problem: Callable[[Problem], None] = lambda problem: None,
) -> Components | None:
    """The paper's PCA of log distributions, through the cache. Every file is read once."""
    if found := cached_distribution_map(timeline):
        return found
    everything = np.flatnonzero(timeline.dist_file >= 0)

    def read_some(chosen: Indices) -> list[tuple[Indices, Floats]]:
        parts = []
        for number in np.unique(timeline.dist_file[chosen]):
            try:
                for rows, ions in timeline.distributions(
                    chosen[timeline.dist_file[chosen] == number]
                ):
                    usable, logs = log_distributions(ions.psd)
                    parts += [(rows[usable], logs)] if usable.any() else []
            except Unreadable as error:
                on_problem(Problem(timeline.dist_files[number].path, error.cause))
        return parts

    def read(chosen: Indices) -> Iterator[tuple[Indices, Floats]]:
        batches = np.array_split(chosen, len(chosen) // _DISTRIBUTIONS_AT_ONCE + 1)
        ahead = deque(readers.submit(read_some, rows) for rows in batches[:_READERS])
        for done, rows in enumerate(batches):
            if len(chosen) == len(everything) and len(rows):
                progress(done / len(batches), utc.show(timeline.samples.epoch[rows[0]]))
            parts = ahead.popleft().result()
            ahead += (readers.submit(read_some, each) for each in batches[done + _READERS :][:1])
            yield from parts

    # The readers keep the cores busy, and BLAS's own threads would spin waiting for one.
    with ThreadPoolExecutor(_READERS) as readers, threadpool_limits(1):
        found = principal_components(read, everything)
    if found:
        cache.save(_entry(timeline), vars(found))
    return found


def _in_blocks(rows: Indices) -> Iterator[Indices]:
    return (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))


def spectrum_map(timeline: Timeline) -> Components | None:
    """The same for the log omnidirectional flux, which needs only moments files."""

    def read(chosen: Indices) -> Iterator[tuple[Indices, Floats]]:
        for rows in _in_blocks(chosen):
            logs = np.log10(np.maximum(timeline.flux[rows], np.float32(_LEAST_FLUX)))
            tables = timeline.table[rows]
            for table in np.unique(tables):
                own = tables == table
                logs[own] = logs[own] @ _onto_common_energies(timeline.tables_ev[table])
            usable = np.isfinite(logs).all(axis=1) & timeline.flux[rows].any(axis=1)
            yield from [(rows[usable], logs[usable])] if usable.any() else []

    return principal_components(read, np.arange(len(timeline.samples)))


def _onto_common_energies(energy_ev: Floats) -> Floats:
    channels = np.arange(len(energy_ev))
    place = np.interp(np.log(SPECTRUM_EV), np.log(np.fmax(energy_ev, 1e-3)), channels)
    return np.asarray(np.maximum(1 - np.abs(place - channels[:, None]), 0), np.float32)


def embedding_map(predictions: Predictions, model: int) -> Components | None:
    """The same for the samples that one of `predictions.models` judged."""

    def read(chosen: Indices) -> Iterator[tuple[Indices, Floats]]:
        return (
            (rows, predictions.embedding[rows].astype(np.float32)) for rows in _in_blocks(chosen)
        )

    rows = np.flatnonzero((predictions.model == model) & predictions.valid)
    return principal_components(read, rows)


def similar(scores: Floats, epoch: Epochs, row: int, count: int) -> list[tuple[int, float]]:
    """The nearest rows to one, with their distances, each `APART` from it and from the others."""
    distance = np.concatenate(
        [
            np.linalg.norm(scores[first : first + _ROWS_AT_ONCE] - scores[row], axis=1)
            for first in range(0, len(scores), _ROWS_AT_ONCE)
        ]
    )
    found: list[tuple[int, float]] = []
    while len(found) < count:
        first, stop = np.searchsorted(epoch, [epoch[row] - APART, epoch[row] + APART])
        distance[first:stop] = np.inf
        if np.isinf(distance[row := int(distance.argmin())]):
            break
        found.append((row, float(distance[row])))
    return found
