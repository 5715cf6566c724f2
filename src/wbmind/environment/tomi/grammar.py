"""Sentences into events. Names, rooms, objects and containers are any single words."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from wbmind.architecture.errors import InputError
from wbmind.environment.tomi.items import Item

MAX_ORDER = 16
Kind = Literal["enter", "exit", "is_in", "move", "claim", "tell", "aside"]


class Event(NamedTuple):
    """What a sentence says. `is_in` does not tell an object's container from a container's room."""

    kind: Kind
    agents: tuple[str, ...] = ()  # in talk, the speaker and then the private hearer
    thing: str = ""
    place: str = ""


class Question(NamedTuple):
    """What is asked: where `minds[0]` thinks that `minds[1]` thinks ... the thing is."""

    thing: str
    minds: tuple[str, ...] = ()
    at_start: bool = False

    @property
    def type(self) -> str:
        """The question type, for files that give none."""
        names = ("memory" if self.at_start else "reality", "first_order", "second_order")
        return names[len(self.minds)] if len(self.minds) < len(names) else "higher_order"


_WORD = r'[^\s,.?!"]+'
_PARTS = {
    "WHO": f"(?P<who>{_WORD})",
    "GROUP": f"(?P<who>{_WORD}(?:(?:,? and|,) {_WORD})*)",
    "HEARER": f"(?P<hearer>{_WORD})",
    "THING": f"(?P<thing>{_WORD})",
    "PLACE": f"(?P<place>{_WORD})",
    "THINKS": f"(?P<chain>(?: {_WORD} thinks(?: that)?)*)",
}
_BETWEEN_NAMES = re.compile(r",? and |, ", re.IGNORECASE)
_THINKER = re.compile(f"({_WORD}) thinks", re.IGNORECASE)


def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub("[A-Z]{3,}", lambda part: _PARTS[part[0]], template), re.IGNORECASE)


_TEMPLATES: tuple[tuple[Kind, str], ...] = (
    ("enter", "GROUP (?:entered|is in|are in) the PLACE"),
    ("exit", "GROUP (?:exited|left) the PLACE"),
    ("is_in", "the THING (?:is|are) in the PLACE"),
    ("move", "WHO moved the THING (?:to|into) the PLACE"),
    ("claim", "WHO publicly claimed that (?:the )?THING (?:is|are) in the PLACE(?: now)?"),
    ("tell", "WHO privately told HEARER that (?:the )?THING (?:is|are) in the PLACE(?: now)?"),
    ("aside", r"WHO made no movements and stayed in the PLACE for \d+ minutes?"),
    ("aside", "WHO (?:(?:likes|dislikes|loves|hates) the|saw an?|lost (?:his|her|their)) THING"),
)
_EVENTS = [(kind, _pattern(template)) for kind, template in _TEMPLATES]
_AT_START = _pattern("where (?:was|were) the THING at the beginning")
_QUESTIONS = [
    _AT_START,
    _pattern("where (?:is|are) the THING(?: really)?"),
    _pattern("where will WHO look for the THING"),
    _pattern("where does WHO (?:really )?think(?: that)?THINKS the THING (?:is|are)"),
    _pattern(
        "where does WHO (?:really )?think(?: that)?THINKS HEARER "
        "(?:searches|will search|looks|will look) for the THING"
    ),
]


@lru_cache(maxsize=4096)
def parse_event(text: str) -> Event | None:
    """The event that a sentence reports, or None if it fits no template."""
    for kind, pattern in _EVENTS:
        if match := pattern.fullmatch(text.rstrip(". ")):
            parts = match.groupdict()
            agents = _BETWEEN_NAMES.split(parts["who"]) if "who" in parts else []
            agents += [parts["hearer"]] if "hearer" in parts else []
            return Event(kind, tuple(agents), parts.get("thing", ""), parts.get("place", ""))
    return None


@lru_cache(maxsize=4096)
def parse_question(text: str) -> Question | None:
    """What a question asks, or None if it fits no template."""
    for pattern in _QUESTIONS:
        if match := pattern.fullmatch(text.rstrip("? ")):
            parts = match.groupdict()
            minds = (
                parts.get("who"),
                *_THINKER.findall(parts.get("chain", "")),
                parts.get("hearer"),
            )
            return Question(parts["thing"], tuple(filter(None, minds)), pattern is _AT_START)
    return None


def parse_item(item: Item) -> tuple[Question, list[Event]]:
    """The question and the events, or an error that names the first line not understood."""
    events = []
    for sentence in item.story:
        if (event := parse_event(sentence.text)) is None:
            raise InputError(
                f'{item.where(sentence)}: cannot parse the sentence "{sentence.text:.120}". '
                'Write events such as "Ana entered the shed.", "The key is in the red_tin." or '
                '"Ana moved the key to the jar.", with one word for each name.'
            )
        events.append(event)
    where = item.where(item.question)
    if (question := parse_question(item.question.text)) is None:
        raise InputError(
            f'{where}: cannot parse the question "{item.question.text:.120}". Write one such as '
            '"Where will Ana look for the key?" or "Where does Ana think Bo thinks the key is?"'
        )
    if len(question.minds) > MAX_ORDER:
        raise InputError(f"{where}: the question is nested past the limit of {MAX_ORDER} minds.")
    question, spelled = _spelled_alike(question, tuple(events))
    return question, list(spelled)


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """What all spellings of a name share, whatever their case, apostrophe and Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'")


@lru_cache(maxsize=64)
def _spelled_alike(question: Question, events: Sequence[Event]) -> tuple[Question, Sequence[Event]]:
    """Give each name the spelling that it first has. A person may share a thing's name."""
    distinct = dict.fromkeys(events)
    person = _respellings([*(who for e in distinct for who in e.agents), *question.minds])
    noun = _respellings([*(name for e in distinct for name in (e.thing, e.place)), question.thing])
    if person.keys() == set(person.values()) and noun.keys() == set(noun.values()):
        return question, events
    minds = tuple(person[who] for who in question.minds)
    return Question(noun[question.thing], minds, question.at_start), [
        Event(kind, tuple(person[who] for who in agents), noun[thing], noun[place])
        for kind, agents, thing, place in events
    ]


def _respellings(names: list[str]) -> dict[str, str]:
    first: dict[str, str] = {}
    return {name: first.setdefault(folded(name), name) for name in dict.fromkeys(names)}
