"""ToMi and Hi-ToM: accuracy on the published files, and on generated stories in their manner."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from figures import SHARED_DATA, Figure, report, wbmind

from wbmind.environment.tomi.generator import long_stories, short_stories


def write_stories(path: Path, records: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def accuracy(name: str, result: dict, target: float | None, peer: str = "") -> Figure:
    trivial = f"trivial rule: {100 * result['baseline']:.1f}{peer}"
    label = f"{name}: % of {result['n']:,} right"
    return Figure(label, 100 * result["accuracy"], at_least=target, peer=trivial)


def published() -> Iterator[Figure]:
    for side in ("val", "train"):
        result = wbmind("tomi", "run", SHARED_DATA / "tomi" / f"fb_all_{side}.txt").result
        yield accuracy(f"ToMi {side}", result, 91, "; GPT-4: 80.6 of a sample")
        for order, name in (("0", "memory and reality"), ("1", "first order")):
            yield accuracy(f"ToMi {side}, {name}", result["by"]["order"][order], 100)
        kinds = result["disagreement_kinds"]
        others = kinds.get("unexplained", 0) + kinds.get("guess", 0)
        name = f"ToMi {side}: misses that are no known label fault"
        yield Figure(name, others, at_most=0, peer=str(kinds))
    closed = wbmind(
        "tomi", "run", SHARED_DATA / "tomi" / "fb_all_val.txt", "--containers", "closed"
    )
    yield accuracy("ToMi val, closed containers", closed.result, None)
    sample = wbmind("tomi", "run", SHARED_DATA / "hitom" / "hitom_sample.json")
    yield accuracy("Hi-ToM sample", sample.result, 100)


def measure() -> Iterator[Figure]:
    if (SHARED_DATA / "tomi").is_dir():
        yield from published()
    with tempfile.TemporaryDirectory() as folder:
        for name, records, target in (
            ("corrected ToMi", short_stories(4000, seed=1), 99.5),
            ("Hi-ToM", long_stories(2000, seed=1), 95),
        ):
            run = wbmind("tomi", "run", write_stories(Path(folder, "stories.jsonl"), records))
            yield accuracy(f"generated in the manner of {name}", run.result, target)


if __name__ == "__main__":
    report(measure())
