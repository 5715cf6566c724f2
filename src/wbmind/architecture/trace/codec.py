"""Messages to JSON and back, and the JSON Schema of each kind."""

import dataclasses
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import orjson
from pydantic import ConfigDict, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from wbmind.architecture.messages.base import Message, array_fields

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


def encode(value: object) -> bytes:
    """JSON for a message, or for any value in one."""
    try:
        return orjson.dumps(value, _simpler, _OPTIONS)
    except orjson.JSONEncodeError:  # half a surrogate pair, or an integer past 64 bits
        return json.dumps(value, default=_simpler, ensure_ascii=False).encode(errors="replace")


def _simpler(value: Any) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, tuple | range) else repr(value)


def schema_of(message: Message) -> bytes:
    """The JSON Schema of a message's class. Its arrays give their element type as `dtype`."""
    kind: type = type(message)
    arrays = ((name, getattr(message, name)) for name in array_fields(kind))
    return _schema(kind, tuple((name, str(a.dtype)) for name, a in arrays if hasattr(a, "dtype")))


class _WithArrays(GenerateJsonSchema):
    def is_instance_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": ["array", "null"]} if schema["cls"] is np.ndarray else {}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def emit_warning(self, kind: Any, detail: str) -> None:
        """A default that JSON cannot hold is left out without a word."""


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    # pydantic takes a config only for a container, and hands it down to the class inside
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))  # type: ignore[valid-type]


@cache
def _schema(kind: type, dtypes: tuple[tuple[str, str], ...]) -> bytes:
    try:
        whole = _adapter(kind).json_schema(schema_generator=_WithArrays)
        parts = whole["$defs"]
        schema = dict(parts.pop(whole["items"]["$ref"].rpartition("/")[2]))
        if parts:
            schema["$defs"] = parts
    except PydanticUserError:  # an annotation that names nothing importable
        fields = dataclasses.fields(kind)
        schema = {"type": "object", "properties": {field.name: {} for field in fields}}
    for name, dtype in dtypes:
        schema["properties"][name]["dtype"] = dtype
    return encode({"$schema": GenerateJsonSchema.schema_dialect, **schema})


def rebuild(kind: type, fields: Mapping[str, Any], schema: Mapping[str, Any]) -> Message:
    """A message of a class that the caller already has, from its recorded fields.

    Raises `ValueError` if they do not fit the class.
    """
    values = dict(fields)
    for name, rule in schema.get("properties", {}).items():
        if values.get(name) is None:
            if rule.get("type") == "number":
                values[name] = float("nan")  # JSON has no other way to write it
        elif name in array_fields(kind):
            values[name] = np.array(values[name], rule.get("dtype"))
    message: Message = _adapter(kind).validate_python([values])[0]
    return message
