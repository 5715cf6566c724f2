"""Reads ToMi text, corrected ToMi's JSON Lines and Hi-ToM's JSON, one item at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from wbmind.architecture.errors import InputError, invalid
from wbmind.architecture.files import parse_json, read_json, read_lines
from wbmind.environment.tomi.grammar import parse_event
from wbmind.environment.tomi.items import Item, Sentence

MAX_SENTENCES = 10_000
MAX_SENTENCE_CHARS = 2_000
MAX_JSON_MB = 64
_NUMBERED = re.compile(r"(\d{1,9})[.)]?\s+(.*)", re.DOTALL)
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?])\s+")
_KEYED = re.compile(r"\? *\t([^\t]*)")


def _split_at(pattern: str) -> BeforeValidator:
    """For a list that may come as one string."""
    return BeforeValidator(lambda text: re.split(pattern, text) if isinstance(text, str) else text)


_Tag = Annotated[
    str | None, BeforeValidator(lambda tag: str(tag).lower() if isinstance(tag, bool) else tag)
]


class _Record(BaseModel, coerce_numbers_to_str=True):
    """An item of either JSON format."""

    story: Annotated[list[str], _split_at(r"\r\n?|\n")]
    question: str
    answer: str | None = None
    id: str | None = None
    sample_id: str | None = None
    containers: list[str] | None = None
    choices: Annotated[list[str] | None, _split_at(r"(?:^|,)\s*[A-Z]\.\s+")] = None
    question_type: _Tag = None
    story_type: _Tag = None
    prompting_type: _Tag = None
    deception: _Tag = None
    story_length: _Tag = None


_TAGS = ("question_type", "story_type", "prompting_type", "deception", "story_length")


def read_items(path: Path) -> Iterator[Item]:
    """The items of a `.jsonl`, a `.json` or any other file, which is read as ToMi text.

    Sentences come as text: `grammar.parse_item` turns them into events.
    """
    reader = {".jsonl": _read_jsonl, ".json": _read_json}.get(path.suffix.lower(), _read_text)
    item = None
    for item in reader(path):
        yield item
    if item is None:
        raise InputError(f"{path}: holds no questions.")


def _read_text(path: Path) -> Iterator[Item]:
    trace = path.with_suffix(".trace")
    if trace == path or not trace.is_file():
        yield from _text_items(path)
        return
    labels = read_lines(trace)
    for item in _text_items(path):
        number, label = next(labels, (0, ""))
        if not label:
            raise InputError(
                f"{trace}: has no line for question {item.id} of {path.name}. "
                "It needs one for each question; move it away to run without it."
            )
        fields = [field.strip() for field in label.split(",")]
        if len(fields) < 2:
            raise InputError(f"{trace}, line {number}: must end in QUESTION_TYPE,STORY_TYPE.")
        yield replace(item, tags={"question_type": fields[-2], "story_type": fields[-1]})
    if extra := next(labels, None):
        raise InputError(
            f"{trace}, line {extra[0]}: has no question in {path.name}. "
            "It needs one line for each question; move it away to run without it."
        )


def _text_items(path: Path) -> Iterator[Item]:
    """After a question the story goes on only if the numbering does, or another question comes."""
    story: list[Sentence] = []
    count, asked, last_number = 0, False, 0
    source = f"{path}, line"
    for number, sentence, expected in _text_sentences(path, source):
        line, is_question = sentence.line, sentence.text.endswith("?")
        if story and not asked and number == 1 <= last_number:
            raise InputError(f"{source} {line}: a new story starts, but the last had no question.")
        if asked and not is_question and not 0 < last_number < (number or 0):
            story = []
        asked, last_number = is_question, last_number if number is None else number
        if not is_question:
            story.append(sentence)
            _check_length(story, f"{source} {line}")
            continue
        if not story:
            raise InputError(f"{source} {line}: the question has no story before it.")
        count += 1
        yield Item(str(count), tuple(story), sentence, expected, source=source)
    if story and not asked:
        raise InputError(
            f"{source} {story[-1].line}: the story ends without a question. A question is a line "
            'whose text ends in "?"; its answer, if any, follows after a tab.'
        )


def _text_sentences(path: Path, source: str) -> Iterator[tuple[int | None, Sentence, str | None]]:
    """Each sentence, with its line's number if it starts the line, and the key if it ends it."""
    for line, raw in read_lines(path):
        number, rest = _unnumbered(raw)
        text, key = rest, None
        if match := _KEYED.search(rest):
            text, key = rest[: match.start() + 1], match[1].strip() or None
        sentences = _sentences(line, text, source)
        if "?" in text and not sentences[-1].text.endswith("?"):
            raise InputError(f"{source} {line}: text follows the question. Put a tab before a key.")
        for sentence in sentences:
            opens, closes = sentence is sentences[0], sentence is sentences[-1]
            yield number if opens else None, sentence, key if closes else None


def _read_jsonl(path: Path) -> Iterator[Item]:
    for count, (line, text) in enumerate(read_lines(path), start=1):
        yield _from_record(parse_json(text, path, line=line), count, f"{path}, line {line}")


def _read_json(path: Path) -> Iterator[Item]:
    content = read_json(path, limit_mb=MAX_JSON_MB)
    records = content.get("data", [content]) if isinstance(content, dict) else content
    if not isinstance(records, list):
        raise InputError(f'{path}: must hold {{"data": [ITEM, ...]}} or a list of items.')
    yield from items_of(records, str(path))


def items_of(records: Iterable[object], source: str) -> Iterator[Item]:
    """The items in records of either JSON format. `source` names them in an error."""
    for count, record in enumerate(records, start=1):
        yield _from_record(record, count, f"{source}, item {count}")


def _from_record(content: object, count: int, where: str) -> Item:
    if not isinstance(content, dict):
        raise InputError(f'{where}: must be an object with "story" and "question".')
    try:
        record = _Record.model_validate(content)
    except ValidationError as error:
        raise invalid(error, where) from None
    source = f"{where}, story line"
    story = _story(record.story, source)
    if not story:
        raise InputError(f"{where}: the story is empty.")
    _check_length(story, where)
    choices = record.containers or record.choices or []
    return Item(
        id=record.id or record.sample_id or str(count),
        story=tuple(story),
        question=_sentence(story[-1].line + 1, _unnumbered(record.question.strip())[1], source),
        expected=(record.answer or "").strip() or None,
        choices=tuple(filter(None, map(str.strip, choices))),
        tags={tag: value for tag in _TAGS if (value := getattr(record, tag))},
        source=source,
    )


def _story(lines: list[str], source: str) -> list[Sentence]:
    """A numbered story may open with an instruction, which is no part of it, as `***` is not."""
    parts = [_unnumbered(text) for text in map(str.strip, lines) if text.strip("* ")]
    first = next((index for index, (number, _) in enumerate(parts) if number), 0)
    if first and (parts[first][0] != 1 or any(parse_event(text) for _, text in parts[:first])):
        first = 0
    return [
        sentence
        for index, (number, text) in enumerate(parts[first:], start=1)
        for sentence in _sentences(number or index, text, source)
    ]


def _unnumbered(text: str) -> tuple[int, str]:
    """A line's number, or 0 if it has none, and the rest."""
    match = _NUMBERED.fullmatch(text)
    return (int(match[1]), match[2]) if match else (0, text)


def _sentences(line: int, text: str, source: str) -> list[Sentence]:
    """A line may hold several sentences, up to a whole story."""
    return [_sentence(line, part, source) for part in _BETWEEN_SENTENCES.split(text.strip())]


def _sentence(line: int, text: str, source: str) -> Sentence:
    if len(text) > MAX_SENTENCE_CHARS:
        raise InputError(
            f"{source} {line}: is longer than the limit of {MAX_SENTENCE_CHARS:,} characters."
        )
    return Sentence(line, " ".join(text.split()))


def _check_length(story: list[Sentence], where: str) -> None:
    if len(story) > MAX_SENTENCES:
        raise InputError(f"{where}: the story is past the limit of {MAX_SENTENCES:,} sentences.")
