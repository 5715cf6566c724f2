"""Each implementation of each slot, described from its class."""

import inspect
from collections.abc import Iterator
from typing import Any

from wbmind.architecture.config import SLOTS, BrainConfig
from wbmind.architecture.errors import WbmindError
from wbmind.architecture.module import Module
from wbmind.modules.registry import implementations, resolve

Description = dict[str, Any]


def describe_slots(config: BrainConfig) -> dict[str, dict[str, Description]]:
    """Every slot's implementations by name, with the brain's own if that is from a file."""
    slots = {}
    for slot in SLOTS:
        used = [config.slots[slot].module] if slot in config.slots else []
        slots[slot] = {
            name: {"in_use": name in used} | _describe(slot, name)
            for name in (*implementations(slot), *used)
        }
    return slots


def _describe(slot: str, name: str) -> Description:
    try:
        cls = resolve(slot, name)
    except WbmindError as error:  # another package's fault should not hide the rest
        return {"error": str(error)}
    return {
        "class": cls.__name__,
        "summary": inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].replace("\n", " "),
        "handles": [kind.__name__ for kind in cls.inputs()],
        "sends": [kind.__name__ for kind in cls.sends],
        "learns_in": list(cls.learns_in),
        "parameters": _parameters(cls),
    }


def _parameters(cls: type[Module]) -> dict[str, Description]:
    schema = cls.Params.model_json_schema()["properties"]
    return {
        name: {"default": field.get("default"), "description": field.get("description", "")}
        for name, field in schema.items()
    }


def lines(slots: dict[str, dict[str, Description]]) -> Iterator[str]:
    for slot, modules in slots.items():
        for name, module in modules.items():
            yield f"{slot}={name}{'  (in this brain)' * module['in_use']}"
            yield from (f"    {line}" for line in _details(module) if line)
            yield ""


def _details(module: Description) -> Iterator[str]:
    if "error" in module:
        yield f"Cannot be loaded: {module['error']}"
        return
    yield module["summary"]
    learns = f" Learns in {' and '.join(module['learns_in'])}." if module["learns_in"] else ""
    yield f"Takes {', '.join(module['handles'])}. Sends {', '.join(module['sends'])}.{learns}"
    for name, parameter in module["parameters"].items():
        default = parameter["default"]
        setting = name if default is None else f"{name}={default}"
        yield f"  {setting:<24} {parameter['description']}".rstrip()
