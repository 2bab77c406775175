import platform
import subprocess
import sys

import typer

from app import diagnosis, system_libraries
from labeler import folders

_PACKAGES = "mms-labeler PyQt6 PyQt6-Qt6 pyqtgraph vispy tensorflow keras cdflib numpy"
_OPENGL = """
from app.window.distribution.renderer import VolumeCanvas
from vispy.gloo import gl
canvas = VolumeCanvas()
print(gl.glGetParameter(gl.GL_VERSION), "on", gl.glGetParameter(gl.GL_RENDERER))
"""
_DEVICE = "from classifier.models.devices import device_in_use; print(device_in_use())"


def doctor() -> None:
    """Report versions, missing libraries, OpenGL, the GPU and the folders in use."""
    import sqlite3
    from importlib import metadata

    from classifier.models.devices import last_failure
    from labeler.archive.files import default_roots
    from labeler.output import why_unwritable

    def line(name: str, text: object) -> None:
        typer.echo(f"{name:14}{text}")

    line("system", platform.platform())
    line("Python", f"{platform.python_version()} ({sys.executable})")
    line("SQLite", sqlite3.sqlite_version)
    for package in _PACKAGES.split():
        found = next(iter(metadata.distributions(name=package)), None)
        line(package, found.version if found else "MISSING")
    missing = system_libraries.missing_packages(
        system_libraries.QT_LIBRARIES | system_libraries.X11_LIBRARIES
    )
    line(
        "libraries",
        f"MISSING; {system_libraries.install_advice(missing)}" if missing else "all there",
    )
    screen = diagnosis.has_screen()
    line("OpenGL", _ask(_OPENGL) if screen else "not tried, as there is no screen")
    line("networks on", _ask(_DEVICE))
    if last_failure().exists():
        line("GPU failure", last_failure().read_text(encoding="utf-8"))
    for place in (folders.data, folders.cache, folders.settings, folders.logs):
        line(place.__name__, f"{place()}{' (READ-ONLY)' if why_unwritable(place()) else ''}")
    line("MMS files", ", ".join(map(str, default_roots())) or "no default folder; set MMS_DATA_DIR")
    if missing:
        raise typer.Exit(1)


def _ask(program: str) -> str:
    """A broken driver may take its process down, so each is asked in one of its own."""
    command = [sys.executable, "-P", "-c", program]
    try:
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=180)
    except subprocess.TimeoutExpired:
        return "NOT WORKING: it hung"
    last_error = done.stderr.strip().rpartition("\n")[2]
    return done.stdout.strip() or f"NOT WORKING: {last_error or 'it crashed'}"
