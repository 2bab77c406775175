"""Pages as files: one PDF for them all, or an SVG or PNG each."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib import style
from matplotlib.backends.backend_pdf import PdfPages
from pypdf import PdfWriter

from labeler.figures.drawing import STYLE, draw_page
from labeler.figures.pages import Page, Subject, check_suffix
from labeler.output import atomic_output, check_output
from labeler.progress import Progress, no_progress

_PAGES_AT_ONCE = 20


def write_figure(
    path: Path,
    subject: Subject,
    pages: Sequence[Page],
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Returns the files. Pages that are files of their own have their names added to `path`."""
    check_suffix(path)
    # A user's matplotlibrc may ask for LaTeX, or for a dark background.
    with style.context(["default", STYLE]):
        if path.suffix.lower() == ".pdf":
            with atomic_output(path, overwrite=overwrite) as scratch:
                _bound(subject, pages, progress).write(scratch)
            return [path]
        paths = [path.with_stem(f"{path.stem}_{p.name}") if p.name else path for p in pages]
        for each in paths:
            check_output(each, overwrite)
        for done, (page, each) in enumerate(zip(pages, paths, strict=True)):
            progress(done / len(pages), page.name)
            with atomic_output(each, overwrite=overwrite) as scratch:
                draw_page(subject, page).savefig(scratch)
        return paths


def _bound(subject: Subject, pages: Sequence[Page], progress: Progress) -> PdfWriter:
    """Matplotlib keeps a PDF's images unpacked until its end, so it gets a few pages at a time."""
    book = PdfWriter()
    for first in range(0, len(pages), _PAGES_AT_ONCE):
        with PdfPages(part := io.BytesIO()) as sheets:
            for done, page in enumerate(pages[first : first + _PAGES_AT_ONCE], first):
                progress(done / len(pages), page.name)
                sheets.savefig(draw_page(subject, page))
        book.append(part)
    return book
