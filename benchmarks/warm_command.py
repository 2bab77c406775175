"""Time `classify` with an empty cache, after one untimed run that loads the network.

It knows only the command line, so it works with whichever version is on the path.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path

from app.cli import main as command


def timed(model, *paths):
    with tempfile.TemporaryDirectory(prefix="mms-benchmark-") as home:
        os.environ["MMS_LABELER_HOME"] = home
        output = Path(home, "out.csv")
        began = time.perf_counter()
        with suppress(SystemExit), redirect_stdout(sys.stderr):
            command(["classify", *paths, "--model", model, "-o", str(output)])
        return time.perf_counter() - began, output.read_text().splitlines()[1:]


if __name__ == "__main__":
    _, result, repeats, model, *paths = sys.argv
    _, rows = timed(model, *paths)
    taken = statistics.median(timed(model, *paths)[0] for _ in range(int(repeats)))
    probability = [list(map(float, row.split(",")[4:8])) for row in rows]
    Path(result).write_text(json.dumps({"seconds": taken, "probability": probability}))
