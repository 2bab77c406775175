import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pyvirtualdisplay import Display

DESKS = {
    "a small laptop abroad": ((1366, 768), 1, {"TZ": "Asia/Kathmandu", "LC_ALL": "de_DE.UTF-8"}),
    "scale 1.5": ((2240, 1400), 1.5, {}),
    "scale 2": ((2880, 1800), 2, {"QT_SCALE_FACTOR": "1", "QT_SCREEN_SCALE_FACTORS": "2"}),
}


@pytest.mark.parametrize("desk", DESKS)
def test_the_window_fits_and_clicks_hit_their_samples(predicted_pass, tmp_path, desk):
    size, scale, more = DESKS[desk]
    command = [
        sys.executable,
        Path(__file__).with_name("desk.py"),
        predicted_pass[0],
        tmp_path / "window.png",
    ]
    with Display(size=size, color_depth=24, manage_global_env=False) as screen:
        environment = (
            os.environ | {"DISPLAY": screen.new_display_var, "QT_SCALE_FACTOR": str(scale)} | more
        )
        seen = json.loads(subprocess.check_output(command, env=environment))
    assert seen["scale"] == scale
    assert seen["labelled"] == list(range(11, 38))
    assert {"02:01", "02:01:00"} & {*seen["ticks"]}
    assert seen["beam"] == pytest.approx([0.39, 0.43], abs=0.05)
    assert (seen["fits"], seen["tools"], seen["number"]) == (True, True, "2.5")


def test_with_no_screen_the_command_says_what_to_do(run, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("only Linux runs without a screen")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, _, err = run("demo")
    assert (status, "ssh -X" in err) == (1, True)
