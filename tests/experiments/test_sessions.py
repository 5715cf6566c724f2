import os
import signal
import subprocess
import sys

import pytest

from wbmind import WbmindError
from wbmind.experiments.assembly import configure
from wbmind.experiments.sessions import run_sessions

WAITS_FOR_A_WORKER = """
import time
from wbmind.experiments.assembly import configure
from wbmind.experiments.sessions import run_sessions

for _ in run_sessions(time.sleep, [0, 600], configure(), workers=2):
    print("at work", flush=True)
"""


def test_a_worker_that_dies_is_reported():
    with pytest.raises(WbmindError, match="worker process died"):
        list(run_sessions(os._exit, [1], configure(), workers=2))


def test_workers_end_when_their_parent_is_killed():
    command = [sys.executable, "-c", WAITS_FOR_A_WORKER]
    parent = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
    assert parent.stdout.readline() == "at work\n"
    parent.kill()
    try:
        parent.communicate(timeout=60)  # the pipe stays open while any worker lives
    except subprocess.TimeoutExpired:
        os.killpg(parent.pid, signal.SIGKILL)
        raise
