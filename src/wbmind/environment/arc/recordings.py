"""Replay files: for each task, a model's replies and the images that it was shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from wbmind.architecture.errors import InputError, invalid
from wbmind.architecture.files import parse_json, read_lines
from wbmind.environment.arc.choice import USUAL
from wbmind.environment.arc.encoding import ENCODINGS, EncodedTask, Image, encode_task, paint
from wbmind.environment.arc.tasks import Task

MAX_LINE_MB = 16


class _Pair(BaseModel):
    input: Any
    output: Any


class _Record(BaseModel):
    format_version: Literal[1] = 1
    id: str
    abstraction: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    train: list[_Pair]
    test_input: Any
    replies: list[str] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Recording:
    shown: EncodedTask
    replies: list[str]


def read_recordings(path: Path, tasks: Mapping[str, Task]) -> dict[str, Recording]:
    """The records that belong to `tasks`, by id."""
    recordings: dict[str, Recording] = {}
    for number, line in read_lines(path, line_limit_mb=MAX_LINE_MB):
        where = f"{path}, line {number}"
        try:
            record = _Record.model_validate(parse_json(line, path, line=number))
        except ValidationError as error:
            raise invalid(error, where) from None
        if record.id in recordings:
            raise InputError(f'{where}: an earlier line also has the id "{record.id}".')
        if record.id in tasks:
            recordings[record.id] = Recording(
                _shown(record, tasks[record.id], where), record.replies
            )
    if not recordings:
        raise InputError(
            f'{path}: has no record for any of the tasks, such as "{next(iter(tasks))}". '
            'A record\'s "id" is the name of its task\'s file, without ".json".'
        )
    return recordings


def _shown(record: _Record, task: Task, where: str) -> EncodedTask:
    if len(record.train) != len(task.train):
        raise InputError(
            f"{where}: has {len(record.train)} training pairs, "
            f"but task {record.id} has {len(task.train)}."
        )
    # A record has only the first test input. The others are encoded here, as nearly as can be.
    ours = encode_task(task, record.abstraction if record.abstraction in ENCODINGS else USUAL)
    pairs = list(enumerate(record.train))
    return replace(
        ours,
        encoding=record.abstraction,
        inputs=[_image(pair.input, f"{where}, train.{i}.input") for i, pair in pairs],
        outputs=[_image(pair.output, f"{where}, train.{i}.output") for i, pair in pairs],
        tests=[_image(record.test_input, f"{where}, test_input"), *ours.tests[1:]],
    )


def _image(image: Any, where: str) -> Image:
    paint(image, where)
    if isinstance(image, list):
        return image
    return {**image, "image_size": tuple(image["image_size"])}
