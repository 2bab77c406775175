"""Run MMS Labeler from a clone, setting up whatever is missing first. Needs only Python.

python3 start.py demo          or any other arguments of mms-labeler
python3 start.py test          every check; further arguments go to pytest
python3 start.py benchmark     every benchmark, or those named
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("start.py needs Python 3.11 or later.")

import hashlib
import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

from app.system_libraries import QT_LIBRARIES, X11_LIBRARIES, install_advice, missing_packages

ROOT = Path(__file__).resolve().parent
PYTHON = (ROOT / ".python-version").read_text().strip()
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
INSTALLER = ROOT / ".uv" / PROGRAMS.name
"""uv has an environment of its own. It finds or downloads `PYTHON`, which may not be this one."""
PINS = ROOT / "constraints.txt"


def run(*command: object, cwd: Path | None = None) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd):
        sys.exit(status)


def missing_system_packages(testing: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    missing = missing_packages(QT_LIBRARIES | X11_LIBRARIES)
    present = {
        "python3-venv": importlib.util.find_spec("ensurepip") or (INSTALLER / "uv").exists(),
        "fonts-dejavu-core": any(Path("/usr/share/fonts").rglob("*.[ot]tf")),
        "libgl1-mesa-dri": any(Path("/usr").glob("lib*/**/dri")) if testing else True,
        "xvfb": shutil.which("Xvfb") or not testing,
        "xdotool": shutil.which("xdotool") or not testing,
    }
    return missing + [package for package, there in present.items() if not there]


def install_system_packages(packages: list[str], testing: bool) -> None:
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    allowed = not as_root or (
        shutil.which("sudo") and not subprocess.call([*as_root, "true"], stderr=subprocess.DEVNULL)
    )
    if not (allowed and shutil.which("apt-get")):
        if testing or "python3-venv" in packages:
            sys.exit(f"System packages are missing; {install_advice(packages)}")
        # On a cluster nobody may install them, and the commands without a screen need none.
        print(f"The window needs system packages; {install_advice(packages)}", file=sys.stderr)
        return
    print("Installing system packages:", *packages, flush=True)
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--no-install-recommends", *packages)


def install_environment(extras: list[str]) -> None:
    """A stamp records what was installed, so that later starts need no network."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / "-".join(["installed", *extras])
    if stamp.exists() and stamp.read_text() == hashlib.sha256(recipe).hexdigest():
        return
    print(f"Setting up {ENVIRONMENT}", flush=True)
    if not shutil.which("uv", path=INSTALLER):
        run(sys.executable, "-m", "venv", INSTALLER.parent)
        run(INSTALLER / "python", "-m", "pip", "install", "--quiet", "uv")
    settings = ENVIRONMENT / "pyvenv.cfg"
    if not settings.exists() or f" = {PYTHON}" not in settings.read_text("utf-8"):
        run(INSTALLER / "uv", "venv", "--quiet", "--clear", "--seed", ENVIRONMENT, cwd=ROOT)
    project = f".[{','.join(extras)}]" if extras else "."
    # Without compiled bytecode, TensorFlow's first import takes twice as long.
    options = "--compile-bytecode", "--python", ENVIRONMENT, "--constraint", PINS.name
    run(INSTALLER / "uv", "pip", "install", "--quiet", *options, "--editable", project, cwd=ROOT)
    stamp.write_text(hashlib.sha256(recipe).hexdigest())


def main(arguments: list[str]) -> None:
    mode = arguments[0] if arguments else ""
    extras = {"test": ["dev"], "benchmark": ["dev", "benchmark"]}.get(mode, [])
    if packages := missing_system_packages(testing=bool(extras)):
        install_system_packages(packages, testing=bool(extras))
    has_driver = sys.platform == "linux" and shutil.which("nvidia-smi")
    install_environment(extras + ["gpu"] * bool(has_driver))
    if mode == "test":
        run(PROGRAMS / "ruff", "check", cwd=ROOT)
        run(PROGRAMS / "ruff", "format", "--check", cwd=ROOT)
        run(PROGRAMS / "lint-imports", cwd=ROOT)
        run(PROGRAMS / "mypy", cwd=ROOT)
        run(PROGRAMS / "pytest", *(arguments[1:] or ["--numprocesses=2"]), cwd=ROOT)
    elif mode == "benchmark":
        run(PROGRAMS / "python", "-m", "benchmarks", *arguments[1:], cwd=ROOT)
    elif os.name == "posix":  # In this process's place, so that signals reach it.
        os.execv(PROGRAMS / "mms-labeler", [PROGRAMS / "mms-labeler", *arguments])
    else:
        run(PROGRAMS / "mms-labeler", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
