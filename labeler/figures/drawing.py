"""One page: field, spectrogram, probabilities, crossings and labels on one time axis."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any, Final

import numpy as np
from matplotlib import colormaps, dates
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from labeler import utc
from labeler.arrays import Array
from labeler.classes import UNLABELLED, class_positions
from labeler.crossings.records import Burst, Kind
from labeler.figures.columns import PrintColumns
from labeler.figures.pages import Page, Subject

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
_LEFT, _RIGHT, _TOP, _BOTTOM, _BETWEEN = 0.8, 0.98, 0.32, 0.48, 0.09
_LOG_ENERGY: Final = (0.8, 4.5)
_ENERGY_ROWS: Final = 300
_LOG_FLUX: Final = (3, 8)
_LONGEST_AS_LINES: Final = 3 * utc.HOUR
"""Over longer ranges the probabilities are stacked, as their lines would hide one another."""
_FIELD: Final = {"$B_x$": "#0072b2", "$B_y$": "#009e73", "$B_z$": "#d55e00", "$|B|$": "black"}
_KINDS: Final = {
    Kind.BOW_SHOCK: ("Bow shock", "o", "black"),
    Kind.MAGNETOPAUSE: ("Magneto-\npause", "D", "#cc79a7"),
}


def draw_page(subject: Subject, page: Page) -> Figure:
    """Make and save it under `STYLE`."""
    columns = PrintColumns(subject.timeline, page.start, page.stop)
    panels = [(_field, 1.35), (_spectrogram, 1.55), (_probabilities, 0.95), (_crossings, 0.85)]
    if (subject.labels[columns.part] != UNLABELLED).any():
        panels.append((_labels, 0.2))
    height = _TOP + _BOTTOM + sum(inches + _BETWEEN for _, inches in panels) - _BETWEEN
    figure, top = Figure((_WIDTH_INCHES, height)), height - _TOP
    width = 1 - (_LEFT + _RIGHT) / _WIDTH_INCHES
    ticks, texts = _time_ticks(page)
    for letter, (draw, inches) in zip("abcde", panels, strict=False):
        axes = figure.add_axes(
            (_LEFT / _WIDTH_INCHES, (top - inches) / height, width, inches / height)
        )
        draw(axes, subject, columns)
        axes.set_xticks(ticks, texts if draw is panels[-1][0] else [""] * len(ticks))
        axes.set_xlim(0, (page.stop - page.start) / utc.SECOND)
        axes.yaxis.set_label_coords(-0.075, 0.5)
        figure.text(0.008, top / height, f"({letter})", va="top", weight="bold")
        top -= inches + _BETWEEN
    axes.set_xlabel("Time (UTC)")
    _title(figure, subject, page, 1 - (_TOP - 0.09) / height)
    return figure


def _time_ticks(page: Page) -> tuple[list[float], list[str]]:
    first, last = (
        each.replace(tzinfo=UTC)
        for each in utc.to_datetime64([page.start, page.stop]).astype("M8[us]").tolist()
    )
    calendar: Any = dates
    days = calendar.AutoDateLocator(UTC, minticks=3, maxticks=8).tick_values(first, last)
    moments = np.rint(np.asarray(days) * 86_400_000).astype("timedelta64[ms]") + np.datetime64(
        calendar.get_epoch()
    )
    times = utc.from_datetime64(moments)
    times = times[(times >= page.start) & (times <= page.stop)]
    texts = [str(text) for text in utc.iso_array(times, 3)]
    # As much of each time is written as tells them apart, with the date where a day begins.
    end = next(n for n in (16, 19, 23) if not any(text[n:].strip(":.0") for text in texts))
    several_days = first.date() != last.date()
    words = [t[:10] if several_days and t.endswith("T00:00:00.000") else t[11:end] for t in texts]
    return ((times - page.start) / utc.SECOND).tolist(), words


def _title(figure: Figure, subject: Subject, page: Page, height: float) -> None:
    timeline, (start, stop) = subject.timeline, (utc.show(t) for t in (page.start, page.stop))
    until = stop[11:] if start[:10] == stop[:10] else stop
    title = f"MMS{timeline.probe}   {start} to {until}"
    figure.text(_LEFT / _WIDTH_INCHES, height, title, size=9)
    position = timeline.field.position_re(np.array([(page.start + page.stop) // 2]))[0]
    if np.isfinite(position).all() and page.stop - page.start <= 2 * utc.HOUR:
        place = "GSE ({:.1f}, {:.1f}, {:.1f}) $R_E$".format(*position).replace("-", "−")
        figure.text(1 - _RIGHT / _WIDTH_INCHES, height, place, ha="right")
    if timeline.simulated:
        figure.text(_LEFT / _WIDTH_INCHES, 0.015, "SIMULATED DATA", weight="bold", color="#c00000")


def _key(axes: Axes, handles: Sequence[Any] | None = None, rows: int = 6) -> None:
    """Beside a panel, in as many columns as it takes."""
    handles = axes.get_legend_handles_labels()[0] if handles is None else handles
    across = -(-len(handles) // rows)
    axes.legend(
        handles=handles,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=across,
        fontsize=8 if across == 1 else 5,
        handlelength=1.2 / across,
        columnspacing=0.5,
    )


def _say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color="0.45")


def _decades(first: int, last: int) -> tuple[range, list[str]]:
    return range(first, last + 1), [f"$10^{{{n}}}$" for n in range(first, last + 1)]


def _draw_classes(axes: Axes, columns: PrintColumns, index: Array, colours: Sequence[str]) -> None:
    """(rows from the bottom, columns) indices into the colours; NaN is left blank."""
    axes.imshow(
        index,
        ListedColormap(colours),
        aspect="auto",
        interpolation="none",
        interpolation_stage="data",
        origin="lower",
        extent=(0, (columns.stop - columns.start) / utc.SECOND, 0, 1),
        vmin=-0.5,
        vmax=len(colours) - 0.5,
    )


def _field(axes: Axes, subject: Subject, columns: PrintColumns) -> None:
    x, field_nt = columns.field()
    frames = " and ".join(subject.timeline.field.frames(columns.start, columns.stop))
    axes.set_ylabel(f"$B$ {frames} (nT)" if len(x) else "$B$ (nT)")
    if not len(x):
        _say(axes, "No magnetic field data")
        axes.set_yticks([])
        return
    axes.axhline(0, color="0.8", linewidth=0.4)
    for values, (name, colour) in zip(field_nt.T, _FIELD.items(), strict=True):
        axes.plot(x, values, color=colour, label=name, linewidth=0.5)
    # Survey files include perigee, whose field would flatten all that lies beside ion data.
    has_ions = columns.first(subject.timeline.table, -1) >= 0
    beside = field_nt[np.interp(x, columns.x, has_ions) > 0]
    if len(beside):
        low, high = min(np.nanmin(beside), 0), np.nanmax(beside)
        margin = 0.06 * (high - low) + 0.1
        axes.set_ylim(low - margin, high + margin)
    _key(axes)


def _spectrogram(axes: Axes, subject: Subject, columns: PrintColumns) -> None:
    rows = np.interp(np.arange(_ENERGY_ROWS) + 0.5, (0, _ENERGY_ROWS), _LOG_ENERGY)
    levels = np.log10(np.maximum(columns.spectrogram(rows), 1), dtype=np.float32)
    extent = (0, (columns.stop - columns.start) / utc.SECOND, *_LOG_ENERGY)
    low, high = _LOG_FLUX
    image = axes.imshow(
        levels,
        colormaps["viridis"],
        aspect="auto",
        interpolation="none",
        interpolation_stage="data",
        origin="lower",
        extent=extent,
        vmin=low,
        vmax=high,
    )
    axes.set_yticks(*_decades(1, 4))
    axes.set_yticks(np.log10(np.outer([1, 10, 100, 1e3, 1e4], range(2, 10))).ravel(), minor=True)
    axes.set_ylim(*_LOG_ENERGY)
    axes.set_ylabel("Ion energy (eV)")
    bar = axes.figure.colorbar(image, axes.inset_axes((1.015, 0.03, 0.018, 0.94)))
    bar.ax.set_yticks(*_decades(low, high))
    bar.set_label("Energy flux\n(keV cm⁻² s⁻¹ sr⁻¹ keV⁻¹)", size=7)


def _probabilities(axes: Axes, subject: Subject, columns: PrintColumns) -> None:
    predictions = subject.predictions
    axes.set(ylabel="Probability", ylim=(-0.05, 1.05), yticks=(0, 0.5, 1))
    used = np.flatnonzero(np.bincount(predictions.model[columns.part] + 1)[1:])
    if not len(used):
        _say(axes, "No predictions")
        return
    numbers, shown = zip(*predictions.known_columns(columns.part), strict=True)
    means = columns.mean(predictions.probability, predictions.valid)[:, numbers]
    tokens, colours = [each.token for each in shown], [each.colour for each in shown]
    if columns.stop - columns.start > _LONGEST_AS_LINES:
        # An image of the stack, so that a column alone between two gaps still shows.
        heights = np.linspace(0.002, 0.998, 250)[:, None, None]
        stack = (heights > means.cumsum(axis=1)[:, :-1]).sum(axis=2)
        _draw_classes(axes, columns, np.where(np.isnan(means[:, 0]), np.nan, stack), colours)
        axes.set_ylim(0, 1)
        _key(axes, [Patch(color=c, label=t) for t, c in zip(tokens, colours, strict=True)][::-1])
    else:
        for values, token, colour in zip(means.T, tokens, colours, strict=True):
            axes.plot(columns.x, values, color=colour, label=token, linewidth=0.8)
        _key(axes)
    names = ", ".join(str(predictions.models[number]) for number in used)
    axes.figure.text(
        0.99, 0.008, f"Model: {names}", size=5, color="0.45", ha="right", parse_math=False
    )


def _crossings(axes: Axes, subject: Subject, columns: PrintColumns) -> None:
    """+1 towards the Earth and -1 away from it, doubled where there are burst data."""
    axes.set(ylabel="Crossing", ylim=(-2.6, 2.6), yticks=range(-2, 3))
    axes.axhline(0, color="0.6", linewidth=0.4)
    shown = [each for each in subject.crossings if columns.start <= each.time < columns.stop]
    for kind, (name, marker, colour) in _KINDS.items():
        if own := [each for each in shown if each.kind == kind]:
            x = [(each.time - columns.start) / utc.SECOND for each in own]
            heights = [each.direction * (2 if each.burst == Burst.YES else 1) for each in own]
            axes.vlines(x, 0, heights, colour, linewidth=0.7)
            axes.plot(x, heights, marker, color=colour, markersize=2.5, label=name)
    if shown:
        _key(axes)


def _labels(axes: Axes, subject: Subject, columns: PrintColumns) -> None:
    codes, classes = columns.first(subject.labels, UNLABELLED), subject.classes
    index = class_positions(codes, classes)[None]
    _draw_classes(
        axes, columns, np.where(index < 0, np.nan, index), [each.colour for each in classes]
    )
    axes.set_yticks([0.5], ["Labels"])
    axes.tick_params(axis="y", length=0)
    # The probabilities' key serves for the classes that it names.
    predicted = (subject.predictions.model[columns.part] >= 0).any()
    named = [each for _, each in subject.predictions.known_columns(columns.part) if predicted]
    rest = [each for each in classes if each not in named and each.code in codes]
    if rest:
        _key(axes, [Patch(color=each.colour, label=each.token) for each in rest], rows=3)
