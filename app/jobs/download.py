from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from app.jobs.reporter import Reporter
from labeler.archive.files import FGM, Archive, DataFile, scan
from labeler.archive.summaries import summarise
from labeler.archive.timeline import sources_of
from labeler.download import transfer
from labeler.download.order import Order
from labeler.download.plan import DownloadPlan, make_plan
from labeler.download.services import TITLES


def _plan(reporter: Reporter, order: dict[str, Any], folder: str, roots: list[str]) -> DownloadPlan:
    elsewhere, notify = [Path(root) for root in roots], partial(reporter.send, "remark")
    return make_plan(
        Order(**order), Path(folder), elsewhere, progress=reporter.progress, notify=notify
    )


def measure(
    reporter: Reporter, order: dict[str, Any], folder: str, roots: list[str]
) -> dict[str, Any]:
    """The `DownloadSize` of each product in a download, and what else is worth knowing of it."""
    plan = _plan(reporter, order, folder, roots)
    return {
        "sizes": {product: asdict(plan.size_of(product)) for product in plan.products},
        "notes": [f"Listed by {TITLES[plan.service]}.", *plan.notes],
    }


def download(reporter: Reporter, order: dict[str, Any], folder: str, roots: list[str]) -> list[str]:
    """Announces each file once it can be shown. Returns what went wrong with the others."""
    plan = _plan(reporter, order, folder, roots)
    slots: dict[tuple[object, ...], dict[str, DataFile]] = {}

    def slot_with(file: DataFile) -> Archive:
        slot = slots.setdefault((file.probe, file.rate, file.start, file.product == FGM), {})
        slot[file.product] = file
        return Archive(tuple(slot.values()))

    for known in scan([plan.folder, *map(Path, roots)]).files:
        slot_with(known)

    def announce(path: Path) -> None:
        # Summarised here, a slot does not leave the screen while its second file is being read.
        for file in scan([path]).files:
            summarise(sources_of(slot_with(file))[0])
        reporter.send("arrived")

    notify = partial(reporter.send, "remark")
    problems = transfer.download(plan, progress=reporter.progress, notify=notify, on_file=announce)
    return [f"{problem.path.name}: {problem.cause}" for problem in problems]
