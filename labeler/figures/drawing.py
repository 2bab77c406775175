"""One page: the panels on one time axis, with the crossings as lines through them."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, Final

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from labeler import utc
from labeler.crossings.records import Burst, Kind
from labeler.errors import LabelerError
from labeler.figures.pages import Page, Subject
from labeler.figures.panels import PrintedPanels
from labeler.panels.catalogue import Kind as PanelKind
from labeler.panels.catalogue import Panel
from labeler.panels.time_ticks import time_ticks
from labeler.words import counted

STYLE: Final[dict[str, Any]] = {
    "font.size": 8,
    "axes.linewidth": 0.6,
    "axes.titlesize": 9,
    "lines.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.25,
    "legend.columnspacing": 1.0,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.direction": "out",
    # Text stays text, in embedded TrueType, as journals ask.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "savefig.dpi": 300,
}
_WIDTH_INCHES: Final = 7.48
"""190 mm, a journal's full page."""
_LEFT, _RIGHT, _TOP, _BETWEEN, _LINE = 0.95, 0.95, 0.42, 0.08, 0.14
_FOOT: Final = 0.46
_TALLEST_STACK: Final = 7.6
"""Inches, so that the page with its caption fits a journal's."""
_AXIS_PIXELS: Final = 640
"""The width of a time axis on screen that has room for as many ticks."""
_TRANSIENT: Final = "#dcdce4"
_KINDS: Final = {
    Kind.BOW_SHOCK: ("Bow shock", "black", (0, (4, 2))),
    Kind.MAGNETOPAUSE: ("Magnetopause", "#c2389b", (0, (5, 1.5, 1, 1.5))),
}


def pages_with_data(subject: Subject, pages: Sequence[Page]) -> list[Page]:
    """Leave out the pages on which every panel would be empty. It is an error if all are."""
    filled = [p for p in pages if any(map(PrintedPanels(subject, p).drawer, subject.panels))]
    if not filled:
        names = ", ".join(panel.name for panel in subject.panels)
        raise LabelerError(f"there are no data for the panels {names}, so nothing was drawn")
    return filled


def empty_panels(subject: Subject, pages: Sequence[Page]) -> list[str]:
    """A sentence for each panel that is left out of some pages."""
    empty: Counter[str] = Counter()
    for page in pages:
        printed = PrintedPanels(subject, page)
        empty.update(panel.name for panel in subject.panels if not printed.drawer(panel))
    return [
        f"The panel {name} has no data on {count} of {counted(len(pages), 'page')}, "
        "and is left out there."
        if count < len(pages)
        else f"The panel {name} has no data, and is left out."
        for name, count in empty.items()
    ]


def draw_page(subject: Subject, page: Page) -> Figure:
    """Make and save it under `STYLE`. Panels that have no data are left out; one must have."""
    printed = PrintedPanels(subject, page)
    drawers = [(p, draw) for p in subject.panels if (draw := printed.drawer(p))]
    heights = _heights([panel for panel, _ in drawers])
    ticks, lines = _time_axis(subject, page)
    height = _TOP + sum(heights) + _BETWEEN * len(heights) + _LINE * len(lines) + _FOOT
    figure, top = Figure((_WIDTH_INCHES, height)), height - _TOP
    width, stack = 1 - (_LEFT + _RIGHT) / _WIDTH_INCHES, []
    for letter, (panel, draw), inches in zip(ascii_lowercase, drawers, heights, strict=False):
        place = _LEFT / _WIDTH_INCHES, (top - inches) / height, width, inches / height
        stack.append(axes := figure.add_axes(place, label=panel.name))
        draw(axes)
        axes.set_xticks(ticks, [""] * len(ticks))
        axes.set_xlim(0, (page.stop - page.start) / utc.SECOND)
        axes.yaxis.set_label_coords(-0.08, 0.5)
        figure.text(0.008, top / height, f"({letter})", va="top", weight="bold")
        top -= inches + _BETWEEN
    _label_times(stack[-1], ticks, lines)
    if key := _draw_crossings(stack, subject, page) + _shade_transients(stack, subject, page):
        figure.legend(handles=key, loc="upper right", ncols=3, handlelength=1.8, fontsize=7)
    _write_title(figure, subject, page)
    _write_foot(figure, printed, [panel.name for panel, _ in drawers])
    return figure


def _heights(panels: Sequence[Panel]) -> list[float]:
    inches = [0.2 if p.kind is PanelKind.LABELS else 0.42 + 0.22 * p.height for p in panels]
    return [each * min(_TALLEST_STACK / sum(inches), 1) for each in inches]


def _time_axis(subject: Subject, page: Page) -> tuple[list[float], dict[str, list[str]]]:
    """The ticks in seconds, and the lines of text under them by their titles."""
    ticks = time_ticks(page.start, page.stop, _AXIS_PIXELS)
    lines = {"UTC": ticks.texts}
    position = subject.timeline.field.position_re(ticks.times)
    if np.isfinite(position).any():
        for name, values in zip("XYZ", position.T, strict=True):
            texts = [f"{value:.1f}".replace("-", "−").replace("nan", "") for value in values]
            lines[f"{name} GSE ($R_E$)"] = texts
    return ((ticks.times - page.start) / utc.SECOND).tolist(), lines


def _label_times(axes: Axes, ticks: list[float], lines: dict[str, list[str]]) -> None:
    axes.set_xticks(ticks, lines["UTC"])
    for number, (title, texts) in enumerate(lines.items()):
        down = -(7 + number * _LINE * 72)
        how: dict[str, Any] = {"textcoords": "offset points", "va": "top"}
        axes.annotate(title, (0, 0), (6 - _LEFT * 72, down), "axes fraction", **how)
        for x, text in zip(ticks, texts if number else (), strict=False):
            axes.annotate(text, (x, 0), (0, down), ("data", "axes fraction"), ha="center", **how)


def _draw_crossings(stack: Sequence[Axes], subject: Subject, page: Page) -> list[Artist]:
    """A triangle points up for a crossing towards the Earth. Returns the entries for the key."""
    shown = [each for each in subject.crossings if page.start <= each.time < page.stop]
    key: list[Artist] = []
    for kind, (name, colour, dashes) in _KINDS.items():
        if not (own := [each for each in shown if each.kind == kind]):
            continue
        key.append(Line2D([], [], color=colour, linestyle=dashes, label=name))
        seconds = np.array([each.time - page.start for each in own]) / utc.SECOND
        # Many lines would hide the data, so they fade as their number grows.
        opacity = float(np.interp(len(shown), (8, 60), (0.9, 0.3)))
        for axes in stack:
            across = axes.get_xaxis_transform()
            lines = axes.vlines(seconds, 0, 1, colour, label=name, transform=across)
            lines.set(linestyle=dashes, linewidth=0.5, alpha=opacity)
        above = 1 + 0.055 * stack[0].figure.dpi / stack[0].bbox.height
        for direction, marker in ((1, "^"), (-1, "v")):
            chosen = [n for n, each in enumerate(own) if each.direction == direction]
            stack[0].scatter(
                seconds[chosen],
                [above] * len(chosen),
                12,
                marker=marker,
                facecolors=[colour if own[n].burst == Burst.YES else "white" for n in chosen],
                edgecolors=colour,
                linewidths=0.5,
                transform=stack[0].get_xaxis_transform(),
                clip_on=False,
            )
    return key


def _shade_transients(stack: Sequence[Axes], subject: Subject, page: Page) -> list[Artist]:
    """Shade them behind the curves. Returns the entry for the key."""
    shown = [t for t in subject.transients if t.start < page.stop and t.stop > page.start]
    spans = [((t.start - page.start) / utc.SECOND, (t.stop - t.start) / utc.SECOND) for t in shown]
    curves = [axes for axes in stack if not axes.images]
    for axes in curves if spans else ():
        axes.broken_barh(spans, (0, 1), color=_TRANSIENT, linewidth=0.3, zorder=0)
    return [Patch(color=_TRANSIENT, label="Transient")] if spans and curves else []


def _write_title(figure: Figure, subject: Subject, page: Page) -> None:
    timeline, (start, stop) = subject.timeline, (utc.show(t) for t in (page.start, page.stop))
    until = stop[11:] if start[:10] == stop[:10] else stop
    left, inch = _LEFT / _WIDTH_INCHES, 1 / figure.get_figheight()
    figure.text(left, 1 - 0.18 * inch, f"MMS{timeline.probe}   {start} to {until}", size=8.5)
    if timeline.simulated:
        figure.text(0.99, 0.06 * inch, "SIMULATED DATA", weight="bold", color="#c00000", ha="right")


def _write_foot(figure: Figure, printed: PrintedPanels, names: list[str]) -> None:
    lines = [
        f"({', '.join(ascii_lowercase[names.index(name)] for name in panels)}) {sentence}"
        for sentence, panels in printed.remarks.items()
    ]
    if printed.model_names:
        lines.append(f"Model: {printed.model_names}")
    how: dict[str, Any] = {"size": 5.5, "color": "0.35", "va": "bottom", "parse_math": False}
    figure.text(0.011, 0.03 / figure.get_figheight(), "\n".join(lines), **how)
