"""A real scheduler and worker processes, on this machine's loopback interface."""

import os
import socket
import subprocess
import sys
import threading

import pycdfpp
import pytest

from classifier.prediction import cluster
from classifier.simulator import write_pass
from labeler import utc

distributed = pytest.importorskip("distributed")

DIES_AT_ITS_THIRD_FILE = """
import os, signal
from distributed import WorkerPlugin

class Dies(WorkerPlugin):
    started = 0

    def transition(self, key, start, finish, **_):
        self.started += finish == "executing" and key.startswith("predict_slot")
        if self.started == 3:
            os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(Dies())
"""


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as local:
        yield local


@pytest.fixture
def start_worker(scheduler, tmp_path):
    workers = []

    def start(*options):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", *options]
        environment = os.environ | {"MMS_LABELER_HOME": str(tmp_path / "worker-home")}
        workers.append(subprocess.Popen(command, env=environment, cwd=tmp_path.parent))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


def contents(folder):
    files = {path.name: pycdfpp.load(str(path)) for path in folder.iterdir()}
    return {name: {key: cdf[key].values.tobytes() for key in cdf} for name, cdf in files.items()}


@pytest.mark.skipif(sys.platform == "win32", reason="the worker is ended with SIGKILL")
def test_a_worker_killed_midway_changes_nothing(
    run, scheduler, start_worker, tmp_path, monkeypatch
):
    (tmp_path / "dies.py").write_text(DIES_AT_ITS_THIRD_FILE)
    doomed = start_worker(f"--preload={tmp_path / 'dies.py'}")
    threading.Thread(target=lambda: (doomed.wait(), start_worker()), daemon=True).start()
    for day in range(8):
        start = utc.parse("2017-11-27") + day * utc.DAY
        products = ["dis-dist" if day % 2 else "dis-moms"]
        write_pass(tmp_path / "data", minutes=3, start=start, seed=day, products=products)
    bad = min((tmp_path / "data").rglob("*.cdf"))
    bad.write_bytes(b"")
    scheduler.wait_for_workers(1, timeout=60)

    monkeypatch.chdir(tmp_path)
    status, _, err = run("classify", "data", "-o", "far", "--cluster", scheduler.scheduler_address)
    assert (status, bad.name in err) == (3, True)
    assert doomed.returncode == -9
    assert not (tmp_path / "worker-home").exists()

    monkeypatch.setenv("MMS_LABELER_HOME", str(tmp_path / "other-home"))
    assert run("classify", "data", "-o", "here")[0] == 3
    assert len(contents(tmp_path / "here")) == 2
    assert contents(tmp_path / "far") == contents(tmp_path / "here")


def test_an_address_without_a_scheduler(run, simulated_pass, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = run("classify", simulated_pass[0], "-o", tmp_path, "--cluster", address)
    assert (status, "No Dask scheduler answers" in err) == (1, True)


@pytest.mark.parametrize("address", ["nonsense://127.0.0.1:1", "127.0.0.1:port", "127.0.0.1"])
def test_a_malformed_address(run, simulated_pass, tmp_path, address):
    status, _, err = run("classify", simulated_pass[0], "-o", tmp_path, "--cluster", address)
    assert (status, "write it like tcp://" in err) == (1, True)
