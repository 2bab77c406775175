"""One or two distributions in a chosen picture, with their heading and colour bar."""

import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent

from app.window.distribution import pictures
from app.window.distribution.displayed_sample import Shown
from app.window.distribution.guides import FIELD, FLOW, SUN
from app.window.distribution.render_client import RenderClient
from app.window.distribution.scene import Look, Scale
from app.window.distribution.volume import Volume
from app.window.state.session import Session
from app.window.widgets import theme
from app.window.widgets.chart import Chart, key_text
from labeler.analysis.velocity import PLANES, Plane, field_plane
from labeler.ions import CHANNELS, DISTRIBUTION_FRAME
from labeler.panels.scale import power_of_ten

VELOCITY, BOX = "3D velocity space", "3D energy and angle"
ANGLES, SKY, SPECTRUM = "Energy and angle", "Sky maps", "Spectrum"
CUTS: Final = {f"Velocity cut {name}": name for name in (*PLANES, "B–V")}
PICTURES: Final[dict[str, Callable[[PictureChart], Any]]] = {
    VELOCITY: partial(Volume, in_velocity=True),
    BOX: partial(Volume, in_velocity=False),
    **dict.fromkeys(CUTS, pictures.VelocityCut),
    ANGLES: pictures.EnergyAndAngle,
    SKY: pictures.SkyMaps,
    SPECTRUM: pictures.Spectrum,
}
_WITHOUT_OPENGL: Final = {VELOCITY: next(iter(CUTS)), BOX: ANGLES}
_PINNED: Final = "#d9730d"


class PictureChart(Chart):
    margins = 4, 6
    drawn = pyqtSignal()
    """A volume has a new picture."""

    def __init__(self, session: Session, renderer: RenderClient) -> None:
        super().__init__()
        self.session, self.renderer = session, renderer
        self.look, self.through_flow = Look(), True
        self.enlarged: int | None = None
        """The one channel whose sky map is shown."""
        self.shown: Sequence[Shown] = ()
        self.kind, self._wanted = "", VELOCITY
        """The picture that is drawn, which the data may not allow to be the one that is wanted."""
        self.panels: list[Any] = []
        self._titled = False
        self._made: dict[object, Any] = {}
        self._arranged: object = None
        self._scale: Scale | None = None
        self._bar = pg.ColorBarItem(interactive=False, colorMapMenu=False, width=9)
        self._bar.axis.setWidth(50)
        self._bar.getAxis("bottom").setHeight(33)
        self._bar.setFixedWidth(64)

    def show_cells(self, shown: Sequence[Shown], picture: str, titled: bool = True) -> None:
        """A pinned one comes first. A title that is not wanted on screen is still printed."""
        self.shown, self._wanted, self._titled = shown, picture, titled
        self.show_notice(None)
        self.redraw()

    def show_notice(self, text: str | None) -> None:
        self.shown = self.shown if text is None else ()
        super().show_notice(text)

    @property
    def limit_km_s(self) -> float:
        return max((each.limit_km_s for each in self.shown), default=1000) / self.look.zoom

    def plane_of(self, shown: Shown) -> Plane | None:
        return PLANES.get(CUTS[self.kind]) or field_plane(shown.field_nt, shown.flow_km_s)

    def set_look(self, look: Look) -> None:
        self.look = look
        self.redraw()

    def zoom(self, notches: float) -> None:
        self.set_look(replace(self.look, zoom=min(max(self.look.zoom * 1.15**notches, 0.3), 6)))

    def enlarge(self, channel: int | None) -> None:
        self.enlarged = None if channel is None else min(max(channel, 0), CHANNELS - 1)
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.set_look(Look(threshold=self.look.threshold, opacity=self.look.opacity))

    def redraw(self) -> None:
        if not self.shown:
            return
        self.kind = self._wanted if all(each.has_directions for each in self.shown) else SPECTRUM
        if self.renderer.failure:
            self.kind = _WITHOUT_OPENGL.get(self.kind, self.kind)
        self._arrange()
        if self.kind == SPECTRUM:
            self.panels[0].show_curves(list(zip(self.shown, self._curve_colours(), strict=True)))
        else:
            self._show_scale(self.shown[0].scale)
            for panel, shown in zip(self.panels, self.shown, strict=True):
                panel.show_cells(shown)
        self._describe()

    def _curve_colours(self) -> list[QColor]:
        return [QColor(_PINNED), theme.accent()][-len(self.shown) :]

    @property
    def _side_by_side(self) -> bool:
        return self.kind != ANGLES and bool(self.width() > 1.1 * self.height())

    def _arrange(self) -> None:
        make, count = PICTURES[self.kind], 1 if self.kind == SPECTRUM else len(self.shown)
        if (arranged := (make, count, self._side_by_side)) == self._arranged:
            return
        self._arranged, self.panels = arranged, []
        self.ci.clear()
        for number in range(count):
            if (make, number) not in self._made:
                self._made[make, number] = make(self)
            self.panels.append(self._made[make, number])
            # The panels share the room evenly, whatever their axes would like.
            self.panels[-1].setPreferredSize(10_000, 10_000)
            self.ci.addItem(self.panels[-1], *((0, number) if self._side_by_side else (number, 0)))
        if self.kind != SPECTRUM:
            self.ci.addItem(self._bar, 0, 2, rowspan=1 if self._side_by_side else count)
        self.restyle()
        self.resizeEvent(None)  # The layout shrank while it held only the colour bar.

    def _show_scale(self, scale: Scale) -> None:
        if scale != self._scale:
            self._scale, (low, high) = scale, scale.limits
            self._bar.setColorMap(pictures.fading_map(scale))
            self._bar.setLevels(scale.limits)
            self._bar.axis.setLabel(scale.unit)
            self._bar.axis.resizeEvent()  # Centres the label.
            if scale.logarithmic:
                ticks = [(at, power_of_ten(round(at))) for at in np.arange(low, high + 1)]
            else:
                ticks = [(at, f"{at:.2g}".replace("-", "−")) for at in np.linspace(low, high, 5)]
            self._bar.axis.setTicks([ticks])

    def _describe(self) -> None:
        """Write the heading."""
        last, lines = self.shown[-1], []
        if self.kind == SPECTRUM and len(self.shown) > 1:
            pairs = zip(self.shown, self._curve_colours(), strict=True)
            lines += [key_text([(each.title, colour)]) for each, colour in pairs]
        elif len(self.shown) > 1:
            places = ("Left", "Right") if self._side_by_side else ("Top", "Bottom")
            lines += [f"{at}: {each.title}" for at, each in zip(places, self.shown, strict=True)]
        elif self._titled or self.printing:
            lines.append(last.title)
        lines.append(" &nbsp; ".join(self._remarks(last)))
        if self.renderer.failure and self._wanted in _WITHOUT_OPENGL and not self.printing:
            lines.append(f"3D needs OpenGL: {html.escape(self.renderer.failure)}")
        self.set_heading("<br>".join(lines))

    def _remarks(self, shown: Shown) -> list[str]:
        if self.kind == SPECTRUM:
            return [f"{shown.scale.name}, mean over the sky"]
        remarks = [f"{shown.scale.name}, {DISTRIBUTION_FRAME}"]
        has_field, has_flow = (
            np.isfinite(each).all() for each in (shown.field_nt, shown.flow_km_s)
        )
        if self.kind in CUTS:
            if not (plane := self.plane_of(shown)):
                return ["This plane needs the field in GSE, from an FGM file of this time"]
            if (
                self.through_flow
                and has_flow
                and len(self.shown) == 1
                and CUTS[self.kind] in PLANES
            ):
                axis = int(np.abs(plane.normal).argmax())
                remarks.append(
                    f"V{'xyz'[axis]} = {shown.flow_km_s[axis]:.0f} km/s".replace("-", "−")
                )
        if self.kind in (VELOCITY, *CUTS):
            arrows = [("flow", FLOW, has_flow), ("B", FIELD, has_field)]
            remarks.append(key_text([(name, ink) for name, ink, known in arrows if known], "→"))
        if self.kind in CUTS:
            remarks.append(key_text([("Sun", SUN)], "●"))
        if self.kind == SKY:
            if self.enlarged is None:
                remarks.append("at each energy in eV")
            else:
                remarks.append(f"{10 ** shown.cells.log_energy[self.enlarged]:,.0f} eV")
                remarks.append(key_text([("flow", FLOW)], "+"))
            if has_field:
                remarks += [
                    key_text([("along B", FIELD)], "○"),
                    key_text([("against", FIELD)], "×"),
                ]
        return remarks

    def restyle(self) -> None:
        super().restyle()
        if self.shown:
            self._describe()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.redraw()
        super().changeEvent(event)
