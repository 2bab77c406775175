"""Classifying on a Dask cluster. Workers read the data; only the client caches and writes."""

from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, Final

from classifier.models.catalogue import Choice
from classifier.prediction.files import (
    Outcome,
    SlotPredictor,
    from_cache,
    is_readable,
    look_ahead,
    predict_slot,
    remember,
)
from labeler.archive.files import IonSlot
from labeler.errors import LabelerError, Problem

_AHEAD: Final = 1000
"""Slots handed to the scheduler at a time. Their results are at most half a megabyte each."""
_CONNECT_SECONDS: Final = 10


@contextmanager
def cluster_predictor(address: str) -> Iterator[SlotPredictor]:
    """Connect to a running scheduler, such as tcp://10.0.0.1:8786."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise LabelerError(
            "A cluster needs Dask. In your clone of MMS Labeler, run: pip install '.[cluster]'"
        ) from None
    try:
        # A client that fails on the form of its address then hangs as it closes.
        distributed.comm.get_address_host_port(address)
    except ValueError as error:
        raise LabelerError(
            f"'{address}' is not a scheduler's address; write it like tcp://head-node:8786"
        ) from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LabelerError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield partial(_predict, client)


def _predict(client: Any, slots: list[IonSlot], choice: Choice) -> Generator[list[Outcome]]:
    # As a task's result the weights travel to each worker once, and outlive any worker's death.
    shared = client.submit(replace, choice, pure=False)
    jobs = (
        from_cache(slot, choice) or client.submit(predict_slot, _absolute(slot), shared, pure=False)
        for slot in slots
    )
    for slot, job in zip(slots, look_ahead(jobs, _AHEAD), strict=True):
        yield job if isinstance(job, list) else _collect(slot, job)


def _absolute(slot: IonSlot) -> IonSlot:
    """Workers have working folders of their own."""
    files = (slot.dist, slot.moms)
    return IonSlot(*(file and replace(file, path=file.path.absolute()) for file in files))


def _collect(slot: IonSlot, future: Any) -> list[Outcome]:
    try:
        outcomes: list[Outcome] = future.result()
    except (Exception, CancelledError) as error:
        raise LabelerError(
            f"The cluster failed on {slot.files[0].path}: {type(error).__name__}: {error}\n"
            "What was finished is kept; run the command again to go on."
        ) from error
    files = {file.path.name: file for file in slot.files}
    for outcome in outcomes:
        if not isinstance(outcome, Problem):
            remember(outcome)
        elif is_readable(files[outcome.path.name]):
            raise LabelerError(
                f"A worker could not read {outcome.path} ({outcome.cause}), though this machine "
                "can. The workers need the data under the same paths."
            )
    return outcomes
