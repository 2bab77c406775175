"""The dialog for the data centres' base URLs, which the command line uses too."""

import os

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from app.window.widgets.text import plain_label
from labeler.download import services


class Addresses(QDialog):
    def __init__(self, parent: QWidget) -> None:
        self.fields = {service: QLineEdit(services.address(service)) for service in services.TITLES}
        super().__init__(parent)
        self.setWindowTitle("Addresses – MMS Labeler")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form = QFormLayout(self)
        titles = "Science Data Center", "SPDF", "The paper's labels"
        for title, (service, field) in zip(titles, self.fields.items(), strict=True):
            field.setPlaceholderText(services.PUBLIC[service])
            field.setCursorPosition(0)
            if os.environ.get(variable := services.variable(service)):
                field.setEnabled(False)
                field.setToolTip(f"Set by {variable}")
            form.addRow(title, field)
        form.addRow(plain_label("Leave a field empty for the public address, or type 'off'."))
        kinds = QDialogButtonBox.StandardButton
        form.addRow(buttons := QDialogButtonBox(kinds.Save | kinds.Cancel))
        buttons.accepted.connect(self.save)
        buttons.rejected.connect(self.reject)
        self.setMinimumWidth(640)

    def save(self) -> None:
        services.save_addresses({s: f.text() for s, f in self.fields.items() if f.isEnabled()})
        self.accept()
