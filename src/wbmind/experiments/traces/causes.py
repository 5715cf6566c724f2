"""From a message back through its causes, keeping the few that tell the story."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from wbmind.architecture.trace.reader import Event
from wbmind.experiments.traces.wording import describe

Events = Mapping[int, Event]
# What lies behind these is another story: an earlier trial, or why the eye went where it did.
ROOTS = frozenset({"Glimpse", "Layout", "Posterior", "Query", "Action", "Heard", "StoryOver"})
MACHINERY = frozenset({"Fired", "Query", "Bids", "Layout", "Frame", "Clear", "Spikes", "Action"})
REQUESTS = frozenset({"Reread", "Attend", "Code", "Ran"})  # what comes of them says as much
LAST_ONLY = ("Recall", "Release")  # every step has these; the last step's are the decision


@dataclass(frozen=True, slots=True)
class Link:
    """One line of an account."""

    id: int
    time_ms: float
    sender: str
    type: str
    text: str
    after: tuple[int, ...] = ()  # the ids of the nearest lines that led to it


def ancestors(events: Events, target: Event, roots: frozenset[str] = frozenset()) -> list[Event]:
    """`target` and all that led to it, oldest first. The causes of `roots` are not followed."""
    found, frontier = {target.id}, [target]
    while frontier:
        event = frontier.pop()
        if event is target or event.type not in roots:
            fresh = {cause for cause in event.causes if cause in events} - found
            found |= fresh
            frontier += (events[cause] for cause in fresh)
    return [events[number] for number in sorted(found)]


def story(events: Events, target: Event) -> list[Event]:
    """What was perceived, stored, believed, recalled and chosen on the way to `target`."""
    behind = ancestors(events, target, ROOTS)
    if target.type == "Solution":  # a verdict leads to nothing, but it is how a try went
        verdicts = [e for e in events.values() if e.type == "Verdict"]
        behind = sorted([*behind, *verdicts], key=lambda event: event.id)
    last = {event.type: event for event in behind}
    return [
        event
        for event in behind
        if event is target
        or (
            event is last[event.type]
            if event.type in LAST_ONLY
            else event.type not in MACHINERY | REQUESTS
        )
    ]


def links(events: Events, chain: Sequence[Event]) -> list[Link]:
    return [Link(e.id, e.time_ms, e.sender, e.type, describe(e) + _aside(events, e)) for e in chain]


def unrepeated(chain: Sequence[Link]) -> list[Link]:
    """A glimpse or a visual code that is told again in the same words only adds to a count."""
    kept: list[Link] = []
    counts: Counter[str] = Counter()
    for link in chain:
        is_visual = link.type == "Glimpse" or (link.type == "Store" and counts.total() > 0)
        counts[link.text] += is_visual
        if counts[link.text] <= 1 or link is chain[-1]:
            kept.append(link)
    return [
        replace(link, text=f"{link.text} ({counts[link.text]} times)")
        if counts[link.text] > 1 and link is not chain[-1]
        else link
        for link in kept
    ]


def joined(events: Events, chain: Sequence[Link]) -> list[Link]:
    """Give each line the earlier ones that led to it, but not those that did so through another."""
    bits = {link.id: 1 << index for index, link in enumerate(chain)}
    behind: dict[int, int] = {}  # for each message, a bit for each line that led to it
    further: dict[int, int] = {}  # the same, for those that led to it through another line
    for number, event in events.items():
        if not chain or number > chain[-1].id:
            break
        behind[number] = further[number] = 0
        if event.type not in ROOTS or number == chain[-1].id:
            for cause in filter(behind.__contains__, event.causes):
                behind[number] |= behind[cause] | bits.get(cause, 0)
                further[number] |= behind[cause] if cause in bits else further[cause]
    return [
        replace(link, after=tuple(_members(behind[link.id] & ~further[link.id], chain)))
        for link in chain
    ]


def _members(mask: int, chain: Sequence[Link]) -> Iterator[int]:
    while mask:
        yield chain[(mask & -mask).bit_length() - 1].id
        mask &= mask - 1


def condensed(chain: Sequence[Link]) -> list[Link]:
    """The stores of one step share a line, and a node that is read again gets none."""
    kept: list[Link] = []
    node = ""
    for link in chain:
        if (
            link.type == "Store"
            and kept
            and (kept[-1].type, kept[-1].time_ms) == ("Store", link.time_ms)
        ):
            kept[-1] = replace(link, text=f"{kept[-1].text}; {link.text.removeprefix('stored ')}")
        elif link.type != "Node" or link.text != node or link is chain[-1]:
            kept.append(link)
        node = link.text if link.type == "Node" else node
    return kept


def _aside(events: Events, event: Event) -> str:
    """What a release beat, or what a belief came from."""
    causes = {events[cause].type: events[cause] for cause in event.causes if cause in events}
    if event.type == "Posterior" and "Evidence" in causes:
        return f", after {describe(causes['Evidence'])}"
    if event.type == "Release" and "Bids" in causes:
        outputs, choice = event.fields["pallidum"], event.fields["choice"]
        names = causes["Bids"].fields["names"]
        rivals = [(o, names[index]) for index, o in enumerate(outputs) if index != choice]
        if rivals:
            output, name = min(rivals)
            return f' (inhibition {outputs[choice]:.2f}) ahead of "{name}" ({output:.2f})'
    return ""
