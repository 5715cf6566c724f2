"""A session's trials, as the experimenter knows them. Outside DM2S a session is one trial."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

About = Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    index: int = 0
    start_ms: float = 0.0
    end_ms: float = math.inf  # its feedback is over
    answered_ms: float = math.inf
    correct: bool | None = None  # None in a demonstration, and without an answer key
    is_demonstration: bool = False
    outcome: str
    facts: tuple[tuple[str, str], ...] = ()  # what was asked

    @property
    def verdict(self) -> str:
        if self.is_demonstration:
            return "demonstration"
        return {True: "right", False: "wrong", None: "not scored"}[self.correct]


def title_of(task: str, about: About) -> str:
    return str(about.get("game" if task == "dm2s" else "id", ""))


def trials_of(task: str, about: About) -> list[Trial]:
    if task == "dm2s":
        count = len(about["trials"])
        unknown = Trial(outcome="The environment does not report its trials.")
        return [_matching(about, index) for index in range(count)] or [unknown]
    correct = about.get("correct")
    if task == "arc":
        outcome = {True: "Solved.", False: "Not solved."}.get(correct, "There is no answer key.")  # type: ignore[arg-type]
        return [Trial(correct=correct, outcome=outcome)]
    outcome = f"Answered {_reply(about.get('answer'))}"
    if correct is False:
        outcome += f"; the answer was {_reply(about.get('expected'))}"
    asked = tuple((key, str(about[key])) for key in ("instruction", "question") if about.get(key))
    return [Trial(correct=correct, outcome=f"{outcome}.", facts=asked)]


def _reply(value: object) -> str:
    return "nothing" if value is None else value if isinstance(value, str) else json.dumps(value)


def _matching(about: About, index: int) -> Trial:
    trial, step_ms, starts = about["trials"][index], about["step_ms"], about["trial_starts"]
    answer, response = trial["answer"], trial["response"]
    is_demonstration = trial["period"] == "tutor"
    if is_demonstration:
        outcome = f"The tutor showed button {answer}."
    else:
        outcome = "Time ran out" if response is None else f"Pressed {response}"
        outcome += "." if response == answer else f"; the answer was {answer}."
    options = enumerate(trial["candidates"], start=1)
    return Trial(
        index=index,
        start_ms=starts[index] * step_ms,
        end_ms=starts[index + 1] * step_ms if index + 1 < len(starts) else math.inf,
        answered_ms=trial["ended_step"] * step_ms,
        correct=None if is_demonstration else response == answer,
        is_demonstration=is_demonstration,
        outcome=outcome,
        facts=(
            ("sample", _figure(trial["sample"])),
            *((f"option {number}", _figure(figure)) for number, figure in options),
        ),
    )


def _figure(figure: About) -> str:
    return f"shape {figure['shape']}, color {figure['color']}, bar {figure['bar']}"
