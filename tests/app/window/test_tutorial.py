import re
import shlex
from pathlib import Path

import cdflib
import pandas as pd

from classifier.simulator import write_pass
from labeler import utc
from labeler.classes import UNK, UNLABELLED

TUTORIAL = Path(__file__).parents[3] / "docs" / "tutorial.md"


def test_the_tutorial_works_as_written(run, data_centre, open_window, tmp_path, monkeypatch):
    served, start = tmp_path / "served", utc.parse("2017-12-14 22:00")
    write_pass(served, start=start, products=("dis-moms", "fgm"))
    data_centre.publish(served)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL)
    (*before, [project]), after = (
        [shlex.split(line.removeprefix("mms-labeler ")) for line in block.splitlines()]
        for block in blocks
    )
    for command in before:
        assert run(*command)[0] == 0

    person = open_window(Path(project), predict_unasked=True)
    for key in ("Space", "5"):
        person.press(key)
        person.wait()
    person.drag(20, 40)
    person.wait()
    for key in ("Return", "K", "C"):
        person.press(key)
        person.wait()

    for command in after:
        assert run(*command)[0] == 0
    labels = cdflib.CDF("labels.cdf")
    assert labels["label"][30] == UNK
    assert UNLABELLED not in labels["label"]
    assert labels["checked"].all()
    crossings = pd.read_csv("crossings.csv")
    assert {*crossings["kind"]} == {"bow_shock", "magnetopause"}
    assert crossings["verdict"].tolist().count("confirmed") == 1
    assert Path("shocks.pdf").read_bytes().startswith(b"%PDF")
