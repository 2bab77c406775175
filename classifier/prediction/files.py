"""The one prediction path: ion files in, cached predictions out.

Keras is imported only when a file turns out not to be in the cache.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Final

import numpy as np

from classifier.models.catalogue import Choice
from classifier.models.evidence import ion_traits
from classifier.models.files import Model
from classifier.models.inputs import RECIPES, Inputs, prepare
from labeler.archive.cdf import Unreadable
from labeler.archive.files import DIST, FGM, DataFile, IonSlot
from labeler.archive.fpi import IonFile
from labeler.archive.moments import compute_moments
from labeler.archive.summaries import field_summary
from labeler.arrays import Epochs, Floats
from labeler.errors import Problem
from labeler.ions import Distributions
from labeler.output import WriteError
from labeler.predictions.predictions import FilePredictions, Part, is_predicted

if TYPE_CHECKING:
    from classifier.models.inference import Predictor


Outcome = Part | Problem
"""A file's predictions, or why there are none."""
SlotPredictor = Callable[[list[IonSlot], Choice], Generator[list[Outcome]]]
"""Gives the outcomes of each slot in turn, and caches them: here, or on a cluster."""

READERS: Final = min(os.cpu_count() or 1, 8)
_AHEAD_BYTES: Final = 400 * 2**20
"""Input that may wait for the network: 4 files for `paper`, and 32 for `compact`."""
_FULL_SLOT: Final = 1599
"""A two-hour file with this many samples has no gap for another file to fill."""
_NO_VALID_DATA: Final = "none of its samples is a plausible measurement, so all are UNK"
_BUILDING: Final = threading.Lock()


class _NotCached(Exception):
    pass


@dataclass(frozen=True)
class _Read:
    """A file that is ready for its model."""

    file: DataFile
    model: Model
    epoch: Epochs
    inputs: Inputs
    traits: Floats
    simulated: bool
    problems: tuple[str, ...]


def ensure_cached(part: Part) -> None:
    """Cache what `remember` could not, or say why that fails."""
    file, model, predictions = part
    if not is_predicted(file, model):
        predictions.save(file, model)


def predict_files(
    slots: Iterable[IonSlot],
    choice: Choice,
    *,
    on_file: Callable[[Part], None] = ensure_cached,
    on_problem: Callable[[Problem], None] = lambda problem: None,
    on_slot: Callable[[IonSlot], None] = lambda slot: None,
) -> None:
    """Put the predictions for these slots into the cache, in the order given.

    `on_file` gets each file's predictions, new or cached, and `on_slot` each slot once it is done.
    By default a full cache is an error; another `on_file` takes the predictions, cached or not.
    A damaged file goes to `on_problem`, and the rest goes on. Raise from a callback to stop.
    """
    slots = list(slots)
    with closing(predict_here(slots, choice)) as predicted:
        for slot, outcomes in zip(slots, predicted, strict=True):
            for outcome in outcomes:
                for problem in problems_of(outcome):
                    on_problem(problem)
                if not isinstance(outcome, Problem):
                    on_file(outcome)
            on_slot(slot)


def problems_of(outcome: Outcome) -> list[Problem]:
    if isinstance(outcome, Problem):
        return [outcome]
    file, _, predictions = outcome
    return [Problem(file.path, cause) for cause in predictions.problems]


def predict_here(slots: list[IonSlot], choice: Choice) -> Generator[list[Outcome]]:
    """The `SlotPredictor` of this process: threads read ahead, while this one runs the network."""
    recipe = RECIPES[choice.for_distributions.card.recipe]
    input_bytes = 4 * _FULL_SLOT * math.prod(recipe.shape)
    # A recipe that takes a file whole needs several copies of it at once.
    readers = ThreadPoolExecutor(READERS if recipe.per_sample else 1)
    # Fresh memory costs as much as inflating into it, so used input is written over.
    spare: deque[Floats] = deque(maxlen=2)

    def cached_or_read(file: DataFile, model: Model) -> FilePredictions | _Read:
        return FilePredictions.load(file, model.id) or _read(file, model, spare)

    def finish(read: _Read) -> Part:
        part, values = remember(_run(read)), read.inputs.values
        if read.file.product == DIST:
            spare.append(values if values.base is None else values.base)
        return part

    readings = (readers.submit(_load_slot, slot, choice, cached_or_read) for slot in slots)
    try:
        ahead = look_ahead(readings, min(_AHEAD_BYTES // input_bytes, 32))
        for slot, reading in zip(slots, ahead, strict=True):
            # Loading the network here, before waiting, lets the first files be read meanwhile.
            for file, model in choice.candidates(slot)[:1]:
                if not is_predicted(file, model.id):
                    _predictor(model)
            yield [finish(each) if isinstance(each, _Read) else each for each in reading.result()]
    finally:
        readers.shutdown(cancel_futures=True)


def predict_slot(slot: IonSlot, choice: Choice) -> list[Outcome]:
    """One slot from start to end in this thread, with no use of the cache."""
    return [
        _run(each) if isinstance(each, _Read) else each for each in _load_slot(slot, choice, _read)
    ]


def from_cache(slot: IonSlot, choice: Choice) -> list[Outcome] | None:
    """A slot's outcomes, unless a file would have to be read for them."""
    try:
        return [each for each in _load_slot(slot, choice, _cached) if not isinstance(each, _Read)]
    except _NotCached:
        return None


def is_readable(file: DataFile) -> bool:
    """Whether the file would give predictions or a field here."""
    if file.product == FGM:
        return len(field_summary(file).epoch) > 0
    try:
        with IonFile(file) as ions:
            if file.product != DIST:
                ions.spectra()
    except Unreadable:
        return False
    return True


def look_ahead[T](items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each only once `count` later ones have been made."""
    waiting: deque[T] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def remember(part: Part) -> Part:
    """Cache a file's predictions if there is room. A run goes on without."""
    file, model, predictions = part
    with suppress(WriteError):
        predictions.save(file, model)
    return part


def _predictor(model: Model) -> Predictor:
    with _BUILDING:
        return _built(model)


@lru_cache(maxsize=4)
def _built(model: Model) -> Predictor:
    from classifier.models.inference import Predictor

    return Predictor(model)


def _load_slot(
    slot: IonSlot, choice: Choice, get: Callable[[DataFile, Model], FilePredictions | _Read]
) -> list[_Read | Outcome]:
    """The preferred file, and the other one too where that could add samples."""
    candidates = choice.candidates(slot)
    if not candidates:
        name = choice.for_distributions.name
        return [Problem(slot.files[0].path, f"it has no distributions, which '{name}' needs")]
    outcomes: list[_Read | Outcome] = []
    for file, model in candidates:
        try:
            found = get(file, model)
        except Unreadable as error:
            outcomes.append(Problem(file.path, error.cause))
            continue
        outcomes.append(found if isinstance(found, _Read) else (file, model.id, found))
        if not found.problems and (file.product != DIST or len(found.epoch) >= _FULL_SLOT):
            break
    return outcomes


def _cached(file: DataFile, model: Model) -> FilePredictions:
    if found := FilePredictions.load(file, model.id):
        return found
    raise _NotCached


def _read(file: DataFile, model: Model, spare: deque[Floats] | None = None) -> _Read:
    recipe = model.card.recipe
    with IonFile(file) as ions:
        if file.product != DIST:
            spectra, moments = ions.spectra_and_moments()
            inputs = prepare(recipe, spectra)
        elif not RECIPES[recipe].per_sample:
            whole = ions.distributions(0, len(ions))
            inputs = prepare(recipe, whole)
            spectra, moments = whole.spectra(), compute_moments(whole)
        else:
            inputs = _input_buffer(recipe, len(ions), spare)

            def prepare_chunk(chunk: Distributions) -> None:
                first = np.searchsorted(ions.epoch, chunk.epoch[0])
                rows = slice(first, first + len(chunk.epoch))
                prepare(recipe, chunk, Inputs(inputs.values[rows], inputs.valid[rows]))

            spectra, moments = ions.spectra_and_moments(prepare_chunk)
        traits = ion_traits(spectra, moments)
        problems = ions.problems or ([] if inputs.valid.any() else [_NO_VALID_DATA])
        return _Read(file, model, ions.epoch, inputs, traits, ions.simulated, tuple(problems))


def _input_buffer(recipe: str, count: int, spare: deque[Floats] | None) -> Inputs:
    """Space for a file's input. What it held before stays only in rows that are not valid."""
    with suppress(IndexError):
        used = (spare or deque()).pop()
        if len(used) >= count and used.shape[1:] == RECIPES[recipe].shape:
            return Inputs(used[:count], np.zeros(count, bool))
    return Inputs.empty(recipe, count)


def _run(read: _Read) -> Part:
    outputs = _predictor(read.model).run(read.inputs)
    predictions = FilePredictions(
        epoch=read.epoch,
        probability=outputs.probability,
        valid=outputs.valid,
        embedding=outputs.embedding.astype(np.float16),
        novelty=outputs.novelty,
        simulated=read.simulated,
        problems=read.problems,
        tokens=read.model.card.classes,
        parents=read.model.card.parents,
        traits=read.traits,
    )
    return read.file, read.model.id, predictions
