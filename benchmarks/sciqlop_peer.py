"""The baseline for panning, SciQLopPlots. It runs in an environment of its own.

sciqlop_peer.py DATA.npz [PICTURE] draws the field and the spectrogram, moves through the `spans`,
and prints the seconds of each frame. Its resampling, in other threads, is not waited for.
"""

import os
import sys
import time

import numpy as np
from PySide6.QtWidgets import QApplication
from SciQLopPlots import GraphType, PlotType, SciQLopMultiPlotPanel, SciQLopPlotRange


def rest(seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        application.processEvents()
        time.sleep(0.005)


data, application = np.load(sys.argv[1]), QApplication([])
panel = SciQLopMultiPlotPanel(synchronize_x=False, synchronize_time=True)
panel.resize(*data["size"].tolist())
series = {"plot_type": PlotType.TimeSeries}
panel.plot(data["field_time"], data["field"], labels=["x", "y", "z", "|B|"], **series)
ions = data["ion_time"], data["energy"], data["flux"]
panel.plot(*ions, graph_type=GraphType.ColorMap, y_log_scale=True, z_log_scale=True, **series)
panel.show()
spans = [SciQLopPlotRange(*span) for span in data["spans"].tolist()]
panel.set_time_axis_range(spans[0])
rest(3)
for span in spans[1:]:
    began = time.perf_counter()
    panel.set_time_axis_range(span)
    application.processEvents()
    application.sync()
    print("frame", time.perf_counter() - began, flush=True)
    rest(0.1)  # So that what is left of one frame's work does not count against the next.
if sys.argv[2:]:
    application.primaryScreen().grabWindow(0).save(sys.argv[2])
os._exit(0)
