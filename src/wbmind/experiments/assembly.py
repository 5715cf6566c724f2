"""From the brain flags to a brain that is ready for a task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from wbmind.architecture.brain import Brain, Learned, checked_params
from wbmind.architecture.config import BODY, BrainConfig, load_brain
from wbmind.architecture.errors import InputError, names_code
from wbmind.architecture.module import Body, Module
from wbmind.architecture.program import Program
from wbmind.modules.registry import resolve


def configure(
    brain: str | BrainConfig | None = None,
    swaps: Sequence[str] | None = None,
    lesions: Sequence[str] | None = None,
    sets: Sequence[str] | None = None,
) -> BrainConfig:
    """The brain that `--brain`, `--swap`, `--lesion` and `--set` describe, checked."""
    base = brain if isinstance(brain, BrainConfig) else load_brain(brain or "rate")
    config = base.changed(swaps=swaps or (), lesions=lesions or (), sets=sets or ())
    swapped = {swap.partition("=")[0] for swap in swaps or ()}
    for slot, table in config.slots.items():
        if slot != BODY and (table.params or slot in swapped):  # the rest import only if used
            checked_params(resolve(slot, table.module), table.params, f"{config.source}, [{slot}]")
    return config


def reconfigure(
    recorded: BrainConfig,
    path: Path,
    brain: str | None,
    swaps: Sequence[str] | None,
    lesions: Sequence[str] | None,
    sets: Sequence[str] | None,
) -> BrainConfig:
    """A file's recorded brain, after the flags. It may name a user's code only if they do."""
    if brain is None:
        swapped = {swap.partition("=")[0] for swap in swaps or ()}
        for slot, table in recorded.slots.items():
            if ":" in table.module and slot not in swapped:
                raise names_code(path, f"--swap {slot}={table.module}")
    return configure(brain or recorded, swaps, lesions, sets)


def assemble(
    config: BrainConfig,
    slots: Sequence[str],
    senses: type[Module],
    *,
    program: Program | None = None,
    body: Body | None = None,
    learned: Mapping[str, Learned] = MappingProxyType({}),
    seed: int = 0,
) -> Brain:
    """Wire the slots that a task uses to its `senses`, which go on the bus as "body"."""
    classes = {BODY: senses}
    for slot in slots:
        if slot not in config.slots:
            raise InputError(
                f"{config.source}: this task needs the {slot} slot. "
                f'Add a [{slot}] table, or start the file with extends = "rate".'
            )
        classes[slot] = resolve(slot, config.slots[slot].module)
    return Brain(config, classes, program=program, body=body, learned=learned, seed=seed)
