"""The account of one trial: what was asked, what came of it, and the messages behind that."""

from collections.abc import Sequence
from dataclasses import dataclass

from wbmind.architecture.trace.reader import Event
from wbmind.experiments.traces import causes
from wbmind.experiments.traces.findings import finding, later_sentences
from wbmind.experiments.traces.trials import About, Trial, title_of

LINES = 30  # of a chain that is printed; the middle of a longer one is left out


@dataclass(frozen=True, slots=True)
class Account:
    session: int
    trial: int
    id: str  # of the item, or the name of the game
    verdict: str
    outcome: str
    facts: tuple[tuple[str, str], ...]
    finding: str  # the likeliest reason for a miss
    message: int | None  # the id of the message that is explained
    chain: list[causes.Link]

    def text(self, limit: int | None = LINES) -> str:
        title = f" (id {self.id})" if self.id.isdigit() else f" ({self.id})" if self.id else ""
        lines = [
            f"Session {self.session}{title}, trial {self.trial}: {self.verdict}. {self.outcome}"
        ]
        lines += [f"  {name:<11} {text}" for name, text in self.facts]
        chain = [
            f"  {link.time_ms / 1000:8.3f} s  {f'#{link.id}':>6}  {link.sender:<9}  {link.text}"
            for link in self.chain
        ]
        if limit is not None and len(chain) > limit:
            gap = f"  ... {len(chain) - limit} more; --all shows every cause"
            chain[limit // 3 : limit // 3 - limit] = [gap]
        lines += ["", *(chain or ["  No message answers this trial."])]
        if self.finding:
            lines += ["", f"Why: {self.finding}"]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


def explain(
    task: str,
    session: int,
    about: About,
    trial: Trial,
    events: Sequence[Event],
    target: Event | None = None,
    *,
    everything: bool = False,
) -> Account:
    """Explain a trial's answer, or `target` if it is given."""
    by_id = {event.id: event for event in events}
    span = [event for event in events if trial.start_ms <= event.time_ms < trial.end_ms]
    within = [event for event in span if event.time_ms <= trial.answered_ms]
    reason, clues = "", []
    if target is None:
        target = _answer(task, trial, span if trial.is_demonstration else within)
        clues = later_sentences(within) if task == "tomi" else []
        if trial.correct is False:
            beliefs = (e for e in reversed(events) if e.type == "Posterior")
            belief = next((e for e in beliefs if e.time_ms <= trial.answered_ms), None)
            reason, shown = finding(task, about, trial, within, belief)
            for clue in shown:  # what memory has lost is no cause, so its story is added here
                past = causes.story(by_id, clue) if clue.type == "Store" else []
                clues += [clue, *(e for e in past if e.type not in causes.LAST_ONLY)]
    chain = []
    if target is not None and everything:
        chain = causes.links(by_id, causes.ancestors(by_id, target))
    elif target is not None:
        told = {event.id for event in (*_story(by_id, target, within), *clues)}
        chain = causes.links(by_id, [by_id[number] for number in sorted(told)])
        chain = causes.unrepeated(causes.condensed(chain))
    return Account(
        session,
        trial.index,
        title_of(task, about),
        trial.verdict,
        trial.outcome,
        trial.facts,
        reason,
        target.id if target else None,
        causes.joined(by_id, chain),
    )


def _story(by_id: causes.Events, target: Event, within: Sequence[Event]) -> list[Event]:
    """A guess or a timeout has no causes, so the last choice before it is told in their place."""
    if target.type == "Action" and (target.fields["guess"] or not target.fields["button"]):
        choices = [e for e in within if e.type == "Release" and e.id < target.id]
        if choices and not target.causes:
            return [*causes.story(by_id, choices[-1]), target]
    return causes.story(by_id, target)


def _answer(task: str, trial: Trial, events: Sequence[Event]) -> Event | None:
    if task != "dm2s":
        wanted = [event for event in events if event.type in ("Answer", "Solution")]
        wanted = wanted or [event for event in events if event.type != "Spikes"]
    elif trial.is_demonstration:
        wanted = [event for event in events if event.type == "Posterior"]
    else:
        actions = [event for event in events if event.type == "Action"]
        has_end = trial.correct is not None
        wanted = actions if has_end else [event for event in actions if event.fields["button"]]
    return wanted[-1] if wanted else None
