"""Choosing the days that are kept for testing."""

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QListWidgetItem

from app.window.state.session import Session
from app.window.widgets.dialogs import ListDialog
from labeler import utc
from labeler.classes import counts_text
from labeler.project.reserved_days import reserve, reserved_days

_DAY = Qt.ItemDataRole.UserRole


class ReservedDaysDialog(ListDialog):
    def __init__(self, session: Session) -> None:
        super().__init__("Tick the days to keep for testing. No training uses their labels.", {})
        self._session = session
        self.list.itemChanged.connect(self._change)
        self.resize(560, 420)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        session = self._session
        days, reserved = utc.days(session.samples.epoch), reserved_days(session.project)
        self.list.clear()
        self.list.setEnabled(session.project.editable)
        for day in np.union1d(days, reserved):
            codes = session.editor.codes[
                slice(*np.searchsorted(days, [day, day + utc.CALENDAR_DAY]))
            ]
            item = QListWidgetItem(f"{day}    {counts_text(codes, session.classes)}")
            item.setData(_DAY, str(day))
            item.setCheckState(
                Qt.CheckState.Checked if day in reserved else Qt.CheckState.Unchecked
            )
            self.list.addItem(item)

    def _change(self, item: QListWidgetItem) -> None:
        release = item.checkState() == Qt.CheckState.Unchecked
        reserve(self._session.project, [utc.parse(item.data(_DAY))], release=release)
        state = "free for training" if release else "reserved for testing"
        self._session.status_message.emit(f"Saved: {item.data(_DAY)} is {state}")
