from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.jobs.reporter import Reporter
from classifier.training.from_labels import TrainingPlan
from classifier.training.settings import TrainingRequest
from classifier.workflows import training


def train(
    reporter: Reporter, project: str, output: str, span: tuple[int, int], **request: Any
) -> None:
    """Train on the labels in a range of the data shown. The window keeps the result."""

    def announce(plan: TrainingPlan) -> None:
        facts = {
            "device": str(plan.device),
            "epochs": plan.settings.epochs,
            "measure": plan.measure,
        }
        reporter.send("plan", {"text": str(plan), **facts})

    training.train(
        Path(project),
        Path(output),
        TrainingRequest(**request),
        *span,
        overwrite=True,
        keep=False,
        shown_only=True,
        progress=reporter.progress,
        on_plan=announce,
        on_epoch=lambda result: reporter.send("epoch", asdict(result)),
        on_problem=reporter.problem,
    )
