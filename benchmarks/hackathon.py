"""The hackathon: scores of the default brain, of its lesions and of the other learners."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import SHARED_DATA, Figure, report, wbmind
from PIL import Image, ImageDraw

SEEDS = range(5)
NEW_COLORS = {"orange": "#f08c14", "violet": "#8c46c8", "brown": "#825028", "teal": "#149696"}
NEW_SHAPES = {  # the corners of each, as x and y on a grid of 12
    "arrow": "0,4 6,4 6,0 12,6 6,12 6,8 0,8",
    "star": "6,0 8,4 12,4 9,7 10,12 6,9 2,12 3,7 0,4 4,4",
    "ell": "1,0 5,0 5,8 11,8 11,12 1,12",
    "tee": "0,0 12,0 12,4 8,4 8,12 4,12 4,4 0,4",
    "hourglass": "1,0 11,0 7,6 11,12 1,12 5,6",
}


def draw_new_figures(folder: Path) -> Path:
    folder.mkdir()
    for shape, corners in NEW_SHAPES.items():
        points = [[10 * int(n) + 4 for n in corner.split(",")] for corner in corners.split()]
        for color, fill in NEW_COLORS.items():
            image = Image.new("RGB", (128, 128), "white")
            ImageDraw.Draw(image).polygon([tuple(point) for point in points], fill)
            image.save(folder / f"{shape}_{color}.png")
    return folder


def play(command: str, out: Path, *flags: object) -> dict:
    return wbmind(command, *flags, "--no-trace", "--out", out, "--overwrite").result


def from_nothing(work: Path) -> Iterator[Figure]:
    sprites = SHARED_DATA / "wba" / "sprites"
    profiles = {"challenge": (), "official": ("--sprites", sprites) if sprites.is_dir() else ()}
    for profile, flags in profiles.items():
        for seed in SEEDS:
            result = play(
                "run", work / f"{profile}{seed}", "--env", profile, *flags, "--seed", seed
            )
            yield Figure(f"run, {profile}, seed {seed}", result["score"], at_least=295)
    harder = ("--set", "env.candidates=4", "--set", "env.no_match=true")
    score = play("run", work / "harder", *harder)["score"]
    yield Figure("run, four candidates and no-match", score, at_least=280)


def from_checkpoint(work: Path, run: Path) -> Iterator[Figure]:
    def evaluate(*flags: object, checkpoint: str = "trained.ckpt") -> dict:
        return play("evaluate", work / "evaluation", "--checkpoint", run / checkpoint, *flags)

    yield Figure("evaluate --no-reward", evaluate("--no-reward")["score"], at_least=290)
    score = evaluate("--sprites", draw_new_figures(work / "figures"))["score"]
    yield Figure("shapes and colours never seen", score, at_least=270)
    yield Figure("pretrained.ckpt", evaluate(checkpoint="pretrained.ckpt")["score"], at_most=200)
    yield Figure("--lesion memory", evaluate("--lesion", "memory")["score"], 120, 180)
    yield Figure("--lesion rules", evaluate("--lesion", "rules")["score"], at_most=250)
    games = evaluate("--lesion", "fovea")["games"]
    for game in ("shape", "delayed-shape"):
        yield Figure(f"--lesion fovea: % right in {game}", 100 * games[game]["accuracy"], None, 65)


def other_learners(work: Path) -> Iterator[Figure]:
    run = wbmind("run", "--swap", "rules=meta-rl", "--out", work / "meta")
    yield Figure("run --swap rules=meta-rl", run.result["score"], 285, peer="rewards alone: 277")
    yield Figure("its CPU minutes, in one process", run.cpu_s / 60, at_most=20)
    checkpoint = work / "meta" / "trained.ckpt"
    result = play("evaluate", work / "evaluation", "--checkpoint", checkpoint, "--no-reward")
    yield Figure("its checkpoint, --no-reward", result["score"], 260, peer="tutor ignored: 240")
    result = play("run", work / "imitation", "--swap", "selection=imitation", "--no-reward")
    yield Figure("run --swap selection=imitation --no-reward", result["score"], at_least=285)


def speed(work: Path) -> Iterator[Figure]:
    run = wbmind("run", "--out", work / "timed")
    yield Figure("run: minutes", run.wall_s / 60, at_most=5)
    yield Figure("run: peak MB", run.peak_mb, at_most=1500)
    run = wbmind("evaluate", "--checkpoint", work / "timed/trained.ckpt", "--out", work / "again")
    pace = run.result["simulated_s"] / run.wall_s
    yield Figure("evaluate, one core, start-up, trace and report included: x real time", pace, 100)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        yield from speed(work)
        yield from from_checkpoint(work, work / "timed")
        yield from from_nothing(work)
        yield from other_learners(work)


if __name__ == "__main__":
    report(measure())
