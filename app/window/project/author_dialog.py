"""Setting the name and affiliation that labels and exports carry."""

from PyQt6.QtWidgets import QLineEdit, QWidget

from app.window.widgets.forms import FormDialog
from labeler import identity


class AuthorDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Your name")
        self.setMinimumWidth(460)
        self.name = QLineEdit(identity.author_name())
        self.affiliation = QLineEdit(identity.affiliation())
        self.form.addRow("&Name", self.name)
        self.form.addRow("&Affiliation", self.affiliation)
        self.add_button("Save", self._save)
        self.explain("Your new labels, notes and exports carry these, in every project.")
        self.order_tabs()

    def _save(self) -> None:
        identity.set_author(self.name.text(), self.affiliation.text())
        self.accept()
