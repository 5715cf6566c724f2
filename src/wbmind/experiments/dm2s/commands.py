"""`run`, `pretrain`, `train` and `evaluate`: phases in order, with their files and progress."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wbmind.architecture.checkpoint import Checkpoint
from wbmind.architecture.module import Phase
from wbmind.architecture.trace import TraceWriter
from wbmind.experiments.console import note, show, show_json, show_table, track
from wbmind.experiments.dm2s.phases import Pupil, Recording
from wbmind.experiments.dm2s.report import write_report
from wbmind.experiments.dm2s.request import Request
from wbmind.experiments.dm2s.score import TABLE_COLUMNS, Score, write_trials
from wbmind.experiments.dm2s.session import Session
from wbmind.experiments.output import resumable_folder

PHASES: dict[str, tuple[Phase, ...]] = {
    "run": ("pretraining", "training", "evaluation"),
    "pretrain": ("pretraining",),
    "train": ("training",),
    "evaluate": ("evaluation",),
}
CHECKPOINTS = {"pretraining": "pretrained.ckpt", "training": "trained.ckpt"}
TRACES = {
    "pretraining": "pretraining.mcap",
    "training": "training.mcap",
    "evaluation": "trace.mcap",
}
ADAPTED, PARTIAL, TRIALS, REPORT = "adapted.ckpt", "partial.ckpt", "trials.csv", "report.html"
SAVE_EVERY_S = 1.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """How much of each phase to run, and what to record."""

    pretrain_sessions: int | None = None  # None: as many as the modules ask for
    train_sessions: int | None = None
    runs: int = 10
    workers: int = 1
    trace: bool = True
    trace_all: bool = False
    trace_images: bool = False

    def recording(self, phase: Phase) -> Recording:
        return Recording(
            self.trace and (self.trace_all or phase == "evaluation"), self.trace_images
        )


def execute(
    command: str, request: Request, plan: Plan, out: Path | None, *, overwrite: bool, json: bool
) -> None:
    """Run one of the four commands, and print its result."""
    started = time.perf_counter()
    pupil, phases = request.pupil(), PHASES[command]
    lengths = _lengths(pupil, plan, phases)
    settings = {
        "command": command,
        "checkpoint": request.checkpoint and str(request.checkpoint.resolve()),
        "seed": request.seed,
        "brain": pupil.brain.config.model_dump(mode="json"),
        "parameters": {name: p.model_dump(mode="json") for name, p in pupil.brain.params.items()},
        "environment": pupil.world.model_dump(mode="json"),
        "sessions": lengths,
    }
    files = _files(phases, plan, adapts=bool(pupil.relearns))
    with resumable_folder(out, command, files, settings, overwrite=overwrite) as folder:
        course = _Course(pupil, plan, folder.path, settings)
        if request.checkpoint:
            course.adapt(phases[0])
        result: dict[str, Any] = {"out": str(folder.path)}
        score = None
        for phase in phases:
            if phase == "evaluation":
                score = course.evaluate(lengths[phase])
                result |= score.as_json()
            else:
                result["checkpoint"] = str(course.learn(phase, lengths[phase]))
        result |= {"simulated_s": course.simulated_s, "wall_s": time.perf_counter() - started}
        folder.finish(result)
    if json:
        show_json(result)
    elif score is not None:
        show_table(TABLE_COLUMNS, score.rows())
        show(score)
    note(f"Results are in {folder.path}")


def _lengths(pupil: Pupil, plan: Plan, phases: Iterable[Phase]) -> dict[Phase, int]:
    asked = {
        "pretraining": plan.pretrain_sessions,
        "training": plan.train_sessions,
        "evaluation": plan.runs * len(pupil.world.games),
    }
    return {p: pupil.sessions_wanted(p) if (n := asked[p]) is None else n for p in phases}


def _files(phases: Iterable[Phase], plan: Plan, *, adapts: bool) -> list[str]:
    files = [ADAPTED] if adapts else []
    for phase in phases:
        files += [TRIALS, REPORT] if phase == "evaluation" else [CHECKPOINTS[phase], PARTIAL]
        files += [TRACES[phase]] if plan.recording(phase).messages else []
    return list(dict.fromkeys(files))


class _Course:
    """One pupil's way through the phases. Checkpoints in the folder are work already done."""

    def __init__(self, pupil: Pupil, plan: Plan, folder: Path, settings: dict[str, Any]) -> None:
        self.pupil, self.plan, self.folder = pupil, plan, folder
        self.settings = dict(settings)  # for traces; "checkpoint" follows the newest weights
        self.simulated_s = 0.0

    def adapt(self, first_phase: Phase) -> None:
        """Let the slots that depend on the screen learn a new one, and name any that lag."""
        pupil = self.pupil
        if pupil.relearns:
            note(
                f"The checkpoint learned another screen layout, so {' and '.join(pupil.relearns)} "
                f"pretrain anew first. The other weights stay; all are saved as {ADAPTED}."
            )
            with pupil.only(pupil.relearns):
                sessions = pupil.sessions_wanted("pretraining")
                for _ in track(pupil.learn("pretraining", sessions), "pretraining", sessions):
                    pass
            self._save(self.folder / ADAPTED)
        for slot in pupil.brain.untrained:
            if slot not in (*pupil.relearns, *pupil.brain.learners(first_phase)):
                note(
                    f"The checkpoint has no weights for {slot}="
                    f"{pupil.brain.config.slots[slot].module}, so it plays untrained. It learns in "
                    f"{' and '.join(pupil.brain.classes[slot].learns_in)}: "
                    "give `wbmind run` the same flags."
                )

    def learn(self, phase: Phase, sessions: int) -> Path:
        pupil, path, partial = self.pupil, self.folder / CHECKPOINTS[phase], self.folder / PARTIAL
        goal = len(pupil.history) + sessions
        if earlier := next((file for file in (path, partial) if file.exists()), None):
            pupil.restore(Checkpoint.load(earlier))
            note(f"Resuming {phase} from {earlier}")
        if left := goal - len(pupil.history):
            saved_at = time.monotonic()
            for _ in self._follow(
                pupil.learn(phase, left, self.plan.recording(phase)), phase, left
            ):
                if time.monotonic() - saved_at > SAVE_EVERY_S:
                    pupil.checkpoint().save(partial)
                    saved_at = time.monotonic()
        self._save(path)
        if earlier != path or _is_stale(partial, goal):
            partial.unlink(missing_ok=True)
        return path

    def evaluate(self, total: int) -> Score:
        plan = self.plan
        played = self.pupil.evaluate(plan.runs, plan.workers, plan.recording("evaluation"))
        sessions = list(self._follow(played, "evaluation", total))
        score = Score(sessions)
        write_trials(self.folder / TRIALS, sessions)
        trace = self.folder / TRACES["evaluation"] if plan.trace else None
        write_report(self.folder / REPORT, self.pupil, sessions, score, self.settings, trace)
        return score

    def _save(self, path: Path) -> None:
        self.pupil.checkpoint().save(path)
        self.settings["checkpoint"] = str(path.resolve())

    def _follow(self, sessions: Iterable[Session], phase: Phase, total: int) -> Iterator[Session]:
        """Show progress, and stream each session's messages to the phase's trace."""
        with ExitStack() as stack:
            trace = None
            if self.plan.recording(phase).messages:
                settings = self.settings | {"phase": phase}
                writer = TraceWriter(self.folder / TRACES[phase], task="dm2s", settings=settings)
                trace = stack.enter_context(writer)
            for session in track(sessions, phase, total):
                if trace is not None and session.recorder is not None:
                    trace.write_session(session.recorder, session.about)
                    session.recorder = None
                self.simulated_s += len(session.actions) * session.step_ms / 1000
                yield session


def _is_stale(partial: Path, sessions_done: int) -> bool:
    """Whether a partial checkpoint is from a phase that has since been finished."""
    return partial.exists() and len(Checkpoint.load(partial).header.history) <= sessions_done
