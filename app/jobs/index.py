from pathlib import Path

from app.jobs.reporter import Reporter
from labeler.archive.files import scan
from labeler.archive.summaries import files_of, is_cached, summarise
from labeler.archive.timeline import nearest_first, sources_of


def index(reporter: Reporter, roots: list[str], probe: int, view: tuple[int, int]) -> None:
    """Summarise the files that the cache lacks, those on screen first."""
    sources = sources_of(scan(map(Path, roots)).select(probe))
    missing = nearest_first([source for source in sources if not is_cached(source)], *view)
    for done, source in enumerate(missing):
        reporter.progress(done / len(missing), files_of(source)[0].path.name)
        summarise(source)
        reporter.send("cached")
