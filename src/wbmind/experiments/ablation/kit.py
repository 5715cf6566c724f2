"""The user's files, carried to workers that share no file system with the client."""

import hashlib
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Worker, WorkerPlugin

from wbmind.architecture.config import BrainConfig
from wbmind.architecture.errors import InputError
from wbmind.architecture.files import reading
from wbmind.experiments.dm2s.world import World


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


class Kit(WorkerPlugin):
    """Module files, an environment file, sprites and questions. Late workers get it too."""

    def __init__(self, questions: Mapping[str, Sequence[Any]]) -> None:
        self.questions = questions  # by task, where they come from a file
        self._version = version("wbmind")
        self._contents: dict[str, dict[str, bytes]] = {}  # by a file's or folder's path, by name
        self._digests: dict[str, str] = {}
        self._copies: dict[str, str] = {}  # on a worker: where each path has gone

    def pack(self, config: BrainConfig, world: World | None) -> list[str]:
        """Take in the files that a brain and a world name. Returns a digest of each."""
        references = [table.module for table in config.slots.values()]
        references += [world.profile] if world else []
        paths = [file for reference in references if (file := reference.rpartition(":")[0])]
        paths += [world.sprites] if world and world.sprites else []
        for path in set(paths) - set(self._contents):
            files = self._contents[path] = _read(Path(path))
            self._digests[path] = digest(repr(files).encode())
        return [self._digests[path] for path in paths]

    def setup(self, worker: Worker) -> None:
        if version("wbmind") != self._version:
            raise InputError(f"a worker has wbmind {version('wbmind')}, not {self._version}")
        for path, files in self._contents.items():
            folder = Path(worker.local_directory, "wbmind", self._digests[path])
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                if not (folder / name).exists():  # another client's cell may be reading it
                    (folder / name).write_bytes(content)
            is_code = list(files) == [Path(path).name]
            self._copies[path] = str(folder / Path(path).name if is_code else folder)

    def brain_here(self, config: BrainConfig) -> BrainConfig:
        """The same brain, naming this worker's copies."""
        slots = {
            slot: table.model_copy(update={"module": self._reference_here(table.module)})
            for slot, table in config.slots.items()
        }
        return config.model_copy(update={"slots": slots})

    def world_here(self, world: World) -> World:
        """The same world, naming this worker's copies."""
        sprites = world.sprites and self._copies[world.sprites]
        return world.model_copy(
            update={"profile": self._reference_here(world.profile), "sprites": sprites}
        )

    def in_users_terms(self, text: str) -> str:
        """Text in which each copy's path is that of the user's own file again."""
        for path, copy in self._copies.items():
            text = text.replace(copy, path)
        return text

    def _reference_here(self, reference: str) -> str:
        file, colon, name = reference.rpartition(":")
        return f"{self._copies[file]}:{name}" if colon else reference


def _read(path: Path) -> dict[str, bytes]:
    """A file, or the pictures in a folder."""
    with reading(path):
        if not path.is_dir():
            return {path.name: path.read_bytes()}
        pictures = (file for file in sorted(path.iterdir()) if file.suffix.lower() == ".png")
        return {file.name: file.read_bytes() for file in pictures}
