"""A story with its question, whichever format it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Sentence(NamedTuple):
    """One sentence without its number."""

    line: int  # in a text file, the file's line; in JSON, the line within the story
    text: str


@dataclass(frozen=True, slots=True)
class Item:
    """One question. The agent is given `story` and `question`; the rest is for scoring."""

    id: str
    story: tuple[Sentence, ...]
    question: Sentence
    expected: str | None = None
    choices: tuple[str, ...] = ()  # the containers on offer, where the format lists them
    tags: Mapping[str, str] = field(default_factory=dict)  # such as question_type and story_type
    source: str = ""  # what stands before a sentence's line in an error

    def where(self, sentence: Sentence) -> str:
        """The place of a sentence, for an error."""
        return f"{self.source} {sentence.line}"
