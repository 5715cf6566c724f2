"""Every `sh` and `python` block of the README and the manual runs, at small size.

A block that needs a display, a key, a person or a long time is marked `console` or `py`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")
SMALL = """
set -euo pipefail
wbmind() {
  case $1 in
    run) set -- "$@" --pretrain-sessions 1 --train-sessions 1 --runs 1 ;;
    pretrain) set -- "$@" --pretrain-sessions 1 ;;
    train) set -- "$@" --train-sessions 1 ;;
    evaluate) set -- "$@" --runs 1 ;;
  esac
  python -m wbmind "$@"
}
"""


def blocks(page):
    """Those that install are left to `.ci/run`."""
    return [block for block in BLOCK.findall(page.read_text()) if " -m venv " not in block[1]]


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_commands_of_a_page_work_in_order(page, tmp_path):
    if "wbmind arc" in page.read_text() and not shutil.which("bwrap"):
        pytest.skip("its ARC example needs bubblewrap")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks(page):
        command = ["bash", "-c", SMALL + code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_ci_runs_the_readmes_commands_that_install():
    commands = re.findall(r"^python3 -m venv .*$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(commands) == 2
    for command in commands:
        assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in LINK.findall(page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
