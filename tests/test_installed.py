"""Install the last commit as a user would. It needs the network and minutes, so it is asked for:

MMS_LABELER_TEST_INSTALL=1 python3 start.py test tests/test_installed.py
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from labeler import folders

ROOT = Path(__file__).parents[1]
ASKED = "MMS_LABELER_TEST_INSTALL"


@pytest.mark.timeout(1200)
@pytest.mark.skipif(ASKED not in os.environ, reason=f"{ASKED} is not set")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_classify_run_from_a_folder_with_its_own_app_py(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    pip, command = tmp_path / "env/bin/pip", tmp_path / "env/bin/mms-labeler"
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", tmp_path, wanted], check=True)
        [wanted] = tmp_path.glob("*.whl")
    subprocess.run([pip, "install", "-q", wanted], check=True)
    (work := tmp_path / "work").mkdir()
    for name in ("app.py", "labeler.py", "resources.py"):
        (work / name).write_text("raise SystemExit('the wrong module was imported')")

    with subprocess.Popen([command, "demo"], cwd=work) as demo:
        try:
            while not any(folders.cache().glob("predictions/*.arrays")):
                time.sleep(1)
                assert demo.poll() is None
                assert not any(log.read_text() for log in folders.logs().glob("*"))
        finally:
            demo.kill()
    classify = [command, "classify", folders.data() / "demo", "--model", "paper", "-o", "out.csv"]
    subprocess.run(classify, cwd=work, check=True)
    labels = {line.split(",")[3] for line in (work / "out.csv").read_text().splitlines()}
    assert {"SW", "IF", "MSH", "MSP"} <= labels
