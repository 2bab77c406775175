from pathlib import Path

from app.jobs.reporter import Reporter
from classifier.evaluation import evaluation, report
from labeler import utc
from labeler.selection.selection import selected


def compare_models(
    reporter: Reporter,
    project: str,
    probe: int,
    span: tuple[int, int],
    labels: str | None,
    models: list[str],
) -> list[list[str]]:
    """Score models on the same samples. Returns a line of summary, and then the table's rows."""
    start, stop = (time if utc.EARLIEST < time < utc.LATEST else None for time in span)
    with selected(project, start, stop, probe, shown_only=True) as chosen:
        file = Path(labels) if labels else None
        scored = evaluation.evaluate_selection(chosen, file, models, reporter.progress)
    return [report.summary(*scored), *report.side_by_side(scored)]
