import json
import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not in ../shared/data")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `wbmind ARGS` in this process and in a scratch folder, and checks the exit code."""
    from wbmind.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*args, code=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["wbmind", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == code, err
        result = subprocess.CompletedProcess(args, code, out, err)
        result.json = json.loads(out) if "--json" in args and out.count("\n") == 1 else None
        return result

    return run
