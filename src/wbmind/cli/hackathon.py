"""`run`, `pretrain`, `train` and `evaluate`."""

import inspect
from dataclasses import fields
from typing import Annotated, Any

from typer import Option, Typer

from wbmind.cli import options

app = Typer()

Runs = Annotated[int, Option("--runs", min=1, max=10_000, help="Sessions to score for each game.")]
NoReward = Annotated[
    bool, Option("--no-reward", help="Hide rewards and verdicts from the agent. The score is kept.")
]
_SESSIONS = "[default: as many as the modules ask for]"
PretrainSessions = Annotated[
    int | None, Option("--pretrain-sessions", min=0, help=f"Length of pretraining. {_SESSIONS}")
]
TrainSessions = Annotated[
    int | None, Option("--train-sessions", min=0, help=f"Length of training. {_SESSIONS}")
]
Trace = Annotated[bool, Option("--trace/--no-trace", help="Record evaluation in trace.mcap.")]
TraceAll = Annotated[bool, Option("--trace-all", help="Record pretraining and training too.")]
TraceImages = Annotated[bool, Option("--trace-images", help="Keep the pixels of every frame.")]


@app.command()
def run(
    brain: options.Brain = None,
    swaps: options.Swap = None,
    lesions: options.Lesion = None,
    sets: options.Set = None,
    env: options.Env = None,
    sprites: options.Sprites = None,
    runs: Runs = 10,
    no_reward: NoReward = False,
    pretrain_sessions: PretrainSessions = None,
    train_sessions: TrainSessions = None,
    trace: Trace = True,
    trace_all: TraceAll = False,
    trace_images: TraceImages = False,
    seed: options.Seed = 0,
    workers: options.Workers = 1,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Play the hackathon: all three phases, then the score."""
    _execute("run", locals())


def _one_phase(name: str, summary: str, *, without: set[str]) -> None:
    """Add a command with the flags of `run`, less those of other phases."""

    def command(**flags: Any) -> None:
        _execute(name, flags)

    kept = [p for p in inspect.signature(run).parameters.values() if p.name not in without]
    if name != "pretrain":
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        kept.insert(0, inspect.Parameter("checkpoint", kind, annotation=options.Checkpoint))
    vars(command)["__signature__"] = inspect.Signature(kept)
    command.__annotations__ = {p.name: p.annotation for p in kept}
    app.command(name, help=summary)(command)


_one_phase("pretrain", "Learn to see and to look, with no reward.", without={"train_sessions"})
_one_phase("train", "Learn when to look, store and press.", without={"pretrain_sessions"})
_one_phase(
    "evaluate",
    "Score a checkpoint, changing nothing in it.",
    without={"pretrain_sessions", "train_sessions", "trace_all"},
)


def _execute(command: str, flags: dict[str, Any]) -> None:
    from wbmind.experiments.dm2s.commands import Plan, execute
    from wbmind.experiments.dm2s.request import Request

    flags["reward"] = not flags["no_reward"]
    request, plan = Request(**_among(flags, Request)), Plan(**_among(flags, Plan))
    execute(command, request, plan, flags["out"], overwrite=flags["overwrite"], json=flags["json"])


def _among(flags: dict[str, Any], cls: Any) -> dict[str, Any]:
    return {field.name: flags[field.name] for field in fields(cls) if field.name in flags}
