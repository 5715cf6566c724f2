"""The DM2S environment alone: its speed, and how much shape its periphery gives away."""

import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np
from figures import SHARED_DATA, Figure, report
from sklearn.ensemble import ExtraTreesClassifier

from wbmind.environment.dm2s import GAMES, make_env

SESSIONS = 120
FRAMES = 3000


def steps_per_cpu_s(profile: str, sprites: Path | None) -> float:
    """Random actions, and a new environment for each session. Filling the caches is timed too."""
    rng, steps, start = np.random.default_rng(0), 0, time.process_time()
    for seed in range(SESSIONS):
        game = GAMES[seed % len(GAMES)]
        env = gymnasium.make("wbmind/DM2S-v0", profile=profile, game=game, sprites=sprites)
        env.reset(seed=seed)
        done = False
        while not done:
            done = env.step(rng.integers(env.action_space.n))[2]
            steps += 1
    return steps / (time.process_time() - start)


def shape_read_from_periphery(profile: str, sprites: Path | None) -> tuple[float, float]:
    """Percent of held-out frames in which a classifier names the sample's shape, and chance."""
    instant = {"states": {"tutor-show": {"interval": 0}}} if profile == "official" else {}
    env = make_env(profile, "shape", sprites, **instant)
    env.reset(seed=0)
    frames, shapes = [], []
    for _ in range(FRAMES):
        periphery = env.reset()[0]["peripheral"]
        eighth = periphery.shape[1] // 8
        frames.append(periphery[:, : 3 * eighth, 3 * eighth : 5 * eighth].ravel())  # the sample
        while "finished" not in (info := env.step(0)[4]):
            pass
        shapes.append(info["finished"].sample.shape)
    cut = FRAMES * 2 // 3
    classifier = ExtraTreesClassifier(random_state=0).fit(frames[:cut], shapes[:cut])
    return 100 * classifier.score(frames[cut:], shapes[cut:]), 100 / len(set(shapes))


def measure() -> Iterator[Figure]:
    hackathon = SHARED_DATA / "wba" / "sprites"
    sets = {"own figures": None} | ({"hackathon sprites": hackathon} if hackathon.is_dir() else {})
    for name, sprites in sets.items():
        for profile in ("challenge", "official"):
            label = f"{profile}, {name}"
            speed = steps_per_cpu_s(profile, sprites)
            yield Figure(f"{label}: steps a CPU second", speed, at_least=750, peer="original: 37")
            accuracy, chance = shape_read_from_periphery(profile, sprites)
            yield Figure(
                f"{label}: % of shapes read from the periphery",
                accuracy,
                at_most=round(chance + 4, 1) if profile == "challenge" else None,  # 3 std. errors
                peer=f"chance: {chance:.1f}",
            )


if __name__ == "__main__":
    report(measure())
