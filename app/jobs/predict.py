from pathlib import Path

from app.jobs.data import scan_again
from app.jobs.reporter import Reporter
from classifier.models.catalogue import choose
from classifier.models.evidence import REACH
from classifier.prediction.files import predict_files
from labeler.archive.files import IonSlot
from labeler.archive.timeline import nearest_first
from labeler.errors import LabelerError
from labeler.project.project import Project


def predict(
    reporter: Reporter,
    project: str,
    roots: list[str],
    probe: int,
    model: str,
    view: tuple[int, int],
    span: tuple[int, int],
) -> None:
    """Put a model's predictions for the files of a span into the cache, those on screen first."""
    with Project(Path(project)) as opened:
        choice = choose(model, opened)
    wider = span[0] - REACH, span[1] + REACH  # What the second stage looks at.
    every_slot = scan_again(reporter, roots, probe).select(probe, *wider).ion_slots
    slots = nearest_first([slot for slot in every_slot if choice.candidates(slot)], *view)
    if not slots:
        raise LabelerError(
            f"the model '{model}' needs distributions (dis-dist), and there are only moments "
            "files. Choose the model 'auto' or 'spectrum'."
        )
    done = 0

    def advance(slot: IonSlot) -> None:
        nonlocal done
        done += 1
        reporter.send("cached")
        reporter.progress(done / len(slots), slot.files[0].path.name)

    predict_files(slots, choice, on_problem=reporter.problem, on_slot=advance)
