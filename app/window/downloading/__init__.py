"""Downloading a range, and showing its files as they arrive."""

from typing import Final

from PyQt6.QtWidgets import QWidget

from app.window.main_window import MainWindow

TITLE: Final = "Download data…"


def install(window: MainWindow) -> None:
    def dialog() -> QWidget:
        from app.window.project.download_dialog import DownloadDialog

        return DownloadDialog(window)

    action = window.add_view("File", TITLE, dialog, group=20, icon="mdi6.cloud-download-outline")
    window.welcome.offer(20, action, "Download a range", "From the MMS Science Data Center.")
