"""`ablate` and `sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from wbmind.cli import options
from wbmind.cli.hackathon import NoReward

if TYPE_CHECKING:
    from wbmind.experiments.ablation.study import Design
    from wbmind.experiments.ablation.work import Means
    from wbmind.experiments.dm2s.request import Request

app = Typer()

Start = Annotated[
    Path | None,
    Option("--checkpoint", metavar="FILE", help="The weights. [default: learn them first]"),
]
Tasks = Annotated[str, Option("--tasks", metavar="A,B", help="The tasks to run.")]
Seeds = Annotated[int, Option("--seeds", min=1, max=10_000, help="Seeds, counting from --seed.")]
Runs = Annotated[int, Option("--runs", min=1, max=10_000, help="Sessions of each game, a seed.")]
Items = Annotated[
    int, Option("--items", min=1, max=100_000, help="Questions of each task, a seed.")
]
Gcog = Annotated[Path | None, Option("--gcog", metavar="FILE", help="Draw gCOG trials from this.")]
Tomi = Annotated[Path | None, Option("--tomi", metavar="FILE", help="Draw ToMi items from this.")]
Retrain = Annotated[
    list[str] | None,
    Option("--retrain", metavar="SLOT", help="Let this slot learn from scratch in every row."),
]
Workers = Annotated[
    int | None, Option("--workers", min=1, max=256, help="Local processes. [default: one a core]")
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
]
Reuse = Annotated[
    list[Path] | None,
    Option("--reuse", metavar="DIR", help="Take finished cells and weights from earlier results."),
]
Many = list[str] | None
ALL_TASKS = "dm2s,gcog,tomi"


@app.command()
def ablate(
    checkpoint: Start = None,
    lesion: Annotated[Many, Option(metavar="SLOT", help="A row without this module.")] = None,
    swap: Annotated[
        Many, Option(metavar="SLOT=NAME|FILE.py:Class", help="A row with another module.")
    ] = None,
    cut: Annotated[Many, Option(metavar="'A->B'", help="A row without this connection.")] = None,
    delay: Annotated[
        Many, Option(metavar="'A->B=MS'", help="A row with this connection slower.")
    ] = None,
    set_: Annotated[
        Many, Option("--set", metavar="SLOT.KEY=VALUE", help="A row with this setting.")
    ] = None,
    row: Annotated[
        Many, Option(metavar="CHANGES", help="A row such as 'swap memory=exact + lesion fovea'.")
    ] = None,
    base: Annotated[
        Many, Option(metavar="CHANGES", help="Swaps, lesions or sets for the intact brain itself.")
    ] = None,
    brain: options.Brain = None,
    env: options.Env = None,
    sprites: options.Sprites = None,
    no_reward: NoReward = False,
    tasks: Tasks = ALL_TASKS,
    seeds: Seeds = 10,
    runs: Runs = 1,
    items: Items = 100,
    gcog: Gcog = None,
    tomi: Tomi = None,
    retrain: Retrain = None,
    seed: options.Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    reuse: Reuse = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Set lesions and swaps against the intact brain, on the same trials.

    Each --lesion, --swap, --cut, --delay, --set and --row is one row. With none, the rows are
    every lesion, every built-in alternative, a cut and a delay.
    """
    flags = dict(locals())
    from wbmind.experiments.ablation import commands
    from wbmind.experiments.ablation.rows import Row, rows_of

    singles = {"lesion": lesion, "swap": swap, "cut": cut, "delay": delay, "set": set_}
    rows = [one for kind, targets in singles.items() for one in rows_of(kind, targets or ())]
    rows += map(Row.parse, row or ())
    request = _request(flags, **Row.parse(*base or ()).as_flags())
    commands.ablate(request, rows, _design(flags), _means(flags), json=json)


@app.command()
def sweep(
    grid: Annotated[
        list[str],
        Option(metavar="SLOT.KEY=A,B,C", help="A setting's values. Repeat it to cross settings."),
    ],
    checkpoint: Start = None,
    brain: options.Brain = None,
    swaps: options.Swap = None,
    lesions: options.Lesion = None,
    sets: options.Set = None,
    env: options.Env = None,
    sprites: options.Sprites = None,
    no_reward: NoReward = False,
    tasks: Tasks = ALL_TASKS,
    seeds: Seeds = 10,
    runs: Runs = 1,
    items: Items = 100,
    gcog: Gcog = None,
    tomi: Tomi = None,
    retrain: Retrain = None,
    seed: options.Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    reuse: Reuse = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Score every point of a parameter grid, on the same trials."""
    flags = dict(locals())
    from wbmind.experiments.ablation import commands
    from wbmind.experiments.ablation.rows import Grid

    request = _request(flags, swaps=swaps, lesions=lesions, sets=sets)
    commands.sweep(request, Grid.parse(grid), _design(flags), _means(flags), json=json)


def _request(flags: dict[str, Any], **changes: Any) -> "Request":
    from wbmind.experiments.dm2s.request import Request

    given = _given(flags, "checkpoint", "brain", "env", "sprites", "seed")
    return Request(**given, **changes, reward=not flags["no_reward"])


def _design(flags: dict[str, Any]) -> "Design":
    from wbmind.experiments.ablation.study import Design

    return Design(
        tasks=[task.strip().lower() for task in flags["tasks"].split(",")],
        files=_given(flags, "gcog", "tomi"),
        **_given(flags, "seeds", "runs", "items", "retrain"),
    )


def _means(flags: dict[str, Any]) -> "Means":
    from wbmind.experiments.ablation.work import Means

    return Means(**_given(flags, "workers", "scheduler", "out", "overwrite", "reuse"))


def _given(flags: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: flags[name] for name in names if flags[name] is not None}
