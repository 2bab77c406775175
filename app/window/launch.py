"""Starting the application."""

import gc
import signal
import sys

from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

import resources
from app import logs
from app.opening import OpenRequest
from app.window.main_window import MainWindow
from app.window.project.autobackup import open_or_restore
from app.window.state.memory import never_keep_large_arrays
from app.window.widgets import error_dialogs, theme
from labeler.errors import LabelerError


def make_application() -> QApplication:
    application = QApplication(["mms-labeler"])
    application.setApplicationName("MMS Labeler")
    application.setDesktopFileName("mms-labeler")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    theme.apply()
    # Drawing gives up the interpreter at each NumPy call, and must soon get it back from a loader.
    sys.setswitchinterval(0.0002)
    # After each small product, BLAS's threads would spin on a core that the 3D renderer needs.
    threadpool_limits(1, "blas")
    # A full collection stops every thread, and would spend half its time on imported modules.
    gc.freeze()
    never_keep_large_arrays()
    return application


def launch(request: OpenRequest) -> None:
    """Show the window, and return when the last one closes."""
    log = logs.start()
    application = make_application()
    # Every edit is on disk already, so Ctrl+C may end the process on the spot.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        project = open_or_restore(request)
    except LabelerError as error:
        if not sys.stderr.isatty() and not request.paths:  # Started from the desktop's menu.
            error_dialogs.tell(None, str(error))
        raise
    MainWindow(project, request).show()
    error_dialogs.catch_all(log)
    application.exec()
