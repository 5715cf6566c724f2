import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
WITNESS = '''
import os
import time
from pathlib import Path

from fading_memory import FadingMemory

HERE = Path(__file__).parent


class Witness(FadingMemory):
    """Logs each session. Where `waits` is set, it stalls for as long as there is a gate file."""

    class Params(FadingMemory.Params):
        waits: bool = False

    def reset(self):
        super().reset()
        with (HERE / "sessions.log").open("a") as log:
            print(self.params.lifetime_ms, self.params.waits, self.setup.seed, file=log)
        if self.params.waits and (HERE / "gate").exists():
            mark = HERE / f".{os.getpid()}"
            mark.write_text(Witness.reset.__code__.co_filename, encoding="utf-8")
            mark.rename(HERE / f"{os.getpid()}.waiting")
            while (HERE / "gate").exists():
                time.sleep(0.02)
'''


@pytest.fixture
def lab(tmp_path):
    """A user's folder, with the tutorial's memory and one that imports it."""
    folder = tmp_path / "mémoire de travail"
    folder.mkdir()
    shutil.copy(EXAMPLES / "fading_memory.py", folder)
    (folder / "witness.py").write_text(WITNESS)
    return folder
