"""The model commands against a real server. It checks the plumbing, and measures no model.

transformers serve HuggingFaceTB/SmolLM2-135M-Instruct --port 8000
python benchmarks/local_model.py --base-url http://localhost:8000/v1
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, report, wbmind

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = Path(__file__).parents[1] / "examples" / "arc" / "tasks" / "mirror.json"
STORY = "Ana entered the shed.\nThe key is in the tin.\nWhere is the key really?\ttin\n"


def measure(base_url: str | None = None, model: str = MODEL) -> Iterator[Figure]:
    if not base_url:
        print("A real model server: skipped, as no --base-url is given")
        return
    with tempfile.TemporaryDirectory() as folder:
        story = Path(folder, "story.txt")
        story.write_text(STORY, encoding="utf-8")
        flags = ("--model", model, "--base-url", base_url, "--max-tokens", 12, "--out", folder)
        for command, requests in (
            (("arc", "run", TASK, "--tries", 2), 2),
            (("tomi", "ask", story, "--n_questions", 1), 1),
            (("tomi", "repeat", folder, "--n_questions", 1, "--n_reps", 1), 1),
        ):
            usage = wbmind(*command, *flags).result["usage"]
            name = " ".join(command[:2])
            yield Figure(f"{name}: replies from a real server", usage["requests"], requests)
            yield Figure(f"{name}: tokens in them", usage["completion_tokens"], 1, 12 * requests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--base-url")
    parser.add_argument("--model", default=MODEL)
    report(measure(**vars(parser.parse_args())))
