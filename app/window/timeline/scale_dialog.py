"""Typing a panel's limits."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from app.window.timeline.panel_track import PanelTrack
from app.window.timeline.panels import Panels
from app.window.widgets.dialogs import row
from app.window.widgets.text import paragraph, plain_label
from labeler.errors import LabelerError
from labeler.panels.catalogue import FLUX_UNIT, Kind, Limits
from labeler.panels.scale import short_number

_Standard = QDialogButtonBox.StandardButton


class ScaleDialog(QDialog):
    def __init__(self, parent: QWidget, panels: Panels, track: PanelTrack) -> None:
        super().__init__(parent)
        self._panels, self._name = panels, track.spec.name
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(track.title)
        self._form, self.error = QFormLayout(self), paragraph()
        self.boxes: dict[str, list[QLineEdit]] = {}
        panel, scale = track.spec, track.scale_shown
        limits = panel.limits or ((scale.bottom, scale.top) if scale else (1, 10))
        self._add_row("limits", "Axis", limits, panel.unit)
        if panel.kind is Kind.SPECTROGRAM:
            self._add_row("colour_limits", "Colours", panel.colour_limits, FLUX_UNIT)
        buttons = QDialogButtonBox(_Standard.Ok | _Standard.Cancel)
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        self._form.addRow(self.error)
        self._form.addRow(buttons)
        self.error.hide()
        self.boxes["limits"][0].selectAll()

    def _add_row(self, choice: str, title: str, limits: Limits, unit: str) -> None:
        self.boxes[choice] = low, high = [QLineEdit(short_number(each)) for each in limits]
        for box, end in ((low, "lower"), (high, "upper")):
            box.setAccessibleName(f"{title}, {end} limit")
            box.setFixedWidth(box.fontMetrics().horizontalAdvance("0" * 11))
        self._form.addRow(title, row(low, plain_label("to"), high, plain_label(unit), None))

    def _apply(self) -> None:
        try:
            typed = {name: tuple(map(_number, pair)) for name, pair in self.boxes.items()}
            self._panels.change(self._name, save=True, **typed)
        except LabelerError as error:
            self.error.setText(f"{error}.")
            self.error.show()
        else:
            self.accept()


def _number(box: QLineEdit) -> float:
    try:
        return float(box.text().replace("−", "-"))
    except ValueError:
        box.setFocus()
        box.selectAll()
        raise LabelerError("Type a number such as -20, 0.5 or 1e5") from None
