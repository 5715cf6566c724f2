"""Writing traces: every message of a run, as JSON in an MCAP file."""

from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

import orjson
from mcap.writer import Writer

from wbmind.architecture.messages.base import Message


class Recorder:
    """A bus tap that keeps one session's messages. It can be pickled, so a worker can return it."""

    def __init__(self, *, images: bool = False) -> None:
        self.images = images
        self.records: list[tuple[float, str, bytes]] = []

    def __call__(self, message: Message) -> None:
        if self.images or type(message).__name__ != "Frame":
            data = orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY)
            self.records.append((message.time_ms, type(message).__name__, data))


class TraceWriter:
    """Streams sessions to an MCAP file, one after another."""

    def __init__(self, path: Path, *, task: str, settings: Mapping[str, Any]) -> None:
        self._file = path.open("wb")
        self._writer = Writer(self._file)
        self._writer.start()
        self._writer.add_metadata("wbmind", {"task": task, "settings": str(settings)})
        self._channel = self._writer.register_channel("/all", "json", 0)

    def write_session(self, recorder: Recorder, about: Mapping[str, Any]) -> None:
        """Add a session. `about` is what the experimenter knows of it, as JSON values."""
        for time_ms, _, data in recorder.records:
            self._writer.add_message(self._channel, int(time_ms * 1e6), data, 0)

    def __enter__(self) -> "TraceWriter":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._file.close()
