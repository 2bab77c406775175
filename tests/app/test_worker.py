import json
import subprocess
import sys


def test_a_job_leaves_descriptor_0_free_and_still_hears_requests():
    """On Windows, NumPy cannot load while another thread waits to read that descriptor."""
    program = (
        "import os, stat; from app.jobs import worker; "
        "worker._job = lambda name: lambda reporter: "
        "[stat.S_ISFIFO(os.fstat(0).st_mode), reporter.requests.get()]; worker.main()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, "job"], **pipes) as job:
        job.stdin.write(b'{}\n"request"\n')
        job.stdin.flush()
        assert json.loads(job.stdout.readline()) == ["done", [False, "request"]]
