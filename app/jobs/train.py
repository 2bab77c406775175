from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.jobs.worker import Reporter
from classifier.models.catalogue import starting_point
from classifier.training.from_labels import TrainingPlan, project_labels, train_on_labels
from classifier.training.settings import TrainingRequest
from labeler.project.project import Project


def train(
    reporter: Reporter,
    project: str,
    output: str,
    span: tuple[int, int],
    start_from: str,
    **choices: Any,
) -> None:
    """Train on every spacecraft's labels in a range. `choices` complete the request."""

    def announce(plan: TrainingPlan) -> None:
        epochs = plan.settings.epochs
        reporter.send("plan", {"text": str(plan), "device": str(plan.device), "epochs": epochs})

    with Project(Path(project)) as opened:
        parent = starting_point(start_from, opened)
        labelled = project_labels(opened, None, *span, reporter.progress)
        classes = opened.classes
    for timeline, _ in labelled:
        for problem in timeline.archive.problems:
            reporter.problem(problem)
    train_on_labels(
        Path(output),
        labelled,
        TrainingRequest(start_from=parent, **choices),
        classes,
        progress=reporter.progress,
        on_plan=announce,
        on_epoch=lambda result: reporter.send("epoch", asdict(result)),
    )
