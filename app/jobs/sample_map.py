from app.jobs.data import scan_again
from app.jobs.reporter import Reporter
from labeler.analysis.sample_map import distribution_map
from labeler.archive.timeline import load_timeline


def map_distributions(reporter: Reporter, roots: list[str], probe: int, simulated: bool) -> None:
    """Put the principal components of every distribution into the cache."""
    timeline = load_timeline(scan_again(reporter, roots, probe), probe, simulated=simulated)
    distribution_map(timeline, reporter.progress, reporter.problem)
