"""A brain's memory as the subject of an experiment, addressed over the bus."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral

from wbmind.architecture.config import BODY, BrainConfig
from wbmind.architecture.errors import InputError
from wbmind.architecture.messages.memory import Angle, Clear, Code, Query, Recall, Store, Value
from wbmind.architecture.module import Module, handles
from wbmind.experiments.assembly import assemble, configure

CONTEXT = "trial"
PATIENCE_MS = 2000.0  # a memory that has not replied by then has recalled nothing
POLL_MS = 10.0
MAX_CODE = 16


class Experimenter(Module):
    """The paradigm's end of the bus."""

    sends = (Store, Query, Clear)

    def reset(self) -> None:
        self.replies: dict[int, Recall] = {}

    @handles(Recall)
    def note(self, reply: Recall) -> None:
        self.replies[reply.query] = reply


class Subject:
    """Any brain's memory, to be shown things and asked for them in simulated time.

    The options take what `--brain`, `--swap`, `--lesion`, `--set` and `--seed` do.
    """

    def __init__(
        self,
        brain: str | BrainConfig = "rate",
        *,
        swap: Sequence[str] = (),
        lesion: Sequence[str] = (),
        settings: Sequence[str] = (),
        seed: int | tuple[int, ...] = 0,
    ) -> None:
        flags = ([each] if isinstance(each, str) else each for each in (swap, lesion, settings))
        config = configure(brain, *flags)
        seeds = seed if isinstance(seed, tuple) else (seed,)
        if not all(isinstance(each, Integral) and each >= 0 for each in seeds):
            raise InputError(f"seed: got {seed!r:.60}, but it must be a whole number, 0 or more.")
        self._bus = assemble(config, ["memory"], Experimenter).start(seeds)
        experimenter = self._bus.modules[BODY]
        assert isinstance(experimenter, Experimenter)
        self._experimenter = experimenter
        self.rng = experimenter.rng  # for stimuli and guesses; the memory has its own stream

    @property
    def now_ms(self) -> float:
        """Simulated time since the subject was made."""
        return self._bus.now_ms

    def show(self, items: Mapping[str, Value], duration_ms: float = 100.0) -> None:
        """Present items together, each under its name, and let that time pass."""
        _check_time(duration_ms)
        for name, value in items.items():
            if not _can_be_held(value):
                raise InputError(
                    f"item {name!r}: got {value!r:.60}, but a memory holds a str, int or bool, "
                    f"a finite Angle, or a Code of 1 to {MAX_CODE} numbers from 0 to 1."
                )
        for name, value in items.items():
            store = Store(key=(CONTEXT, str(name)), value=value, duration_ms=duration_ms)
            self._experimenter.send(store)
        self.wait(duration_ms)

    def wait(self, duration_ms: float) -> None:
        """Let time pass."""
        _check_time(duration_ms)
        self._bus.run(self.now_ms + duration_ms)

    def recall(self, name: str) -> Value | None:
        """What is held under a name, or None. Time passes until the memory replies."""
        query = self._experimenter.send(Query(keys=((CONTEXT, str(name)),)))
        deadline_ms = self.now_ms + PATIENCE_MS
        while self.now_ms < deadline_ms:
            self.wait(POLL_MS)
            if reply := self._experimenter.replies.pop(query.id, None):
                return reply.values[0]
        return None

    def clear(self, name: str | None = None) -> None:
        """Tell the memory to drop one item, or all of them, as at the end of a trial."""
        self._experimenter.send(Clear(context=CONTEXT, role=None if name is None else str(name)))


def _can_be_held(value: object) -> bool:
    if isinstance(value, Code):
        known = [number for number in value.values if number is not None]
        return 1 <= len(value.values) <= MAX_CODE and all(0 <= number <= 1 for number in known)
    return math.isfinite(value.degrees) if isinstance(value, Angle) else isinstance(value, Value)


def _check_time(duration_ms: float) -> None:
    if not 0 <= duration_ms < math.inf:
        raise InputError(f"duration_ms: got {duration_ms}, but it must be finite and 0 or more.")
