"""What runs that ask a language model share: their client, and a folder that can be resumed."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from wbmind.architecture.language.replies import ReplyStore
from wbmind.architecture.language.settings import ModelSettings
from wbmind.experiments.output import claim_folder

if TYPE_CHECKING:
    from wbmind.architecture.language.client import ChatClient

UNFINISHED = ".unfinished"


def open_client(settings: ModelSettings, out: Path | None, replies: Path | None) -> "ChatClient":
    """A client whose store the same command finds again, even if it makes a new results folder."""
    from wbmind.architecture.language.client import ChatClient  # `openai` is slow to import

    return ChatClient(settings, ReplyStore(replies or (out or Path("results")) / "replies"))


def claim_resumable(
    out: Path | None, command: str, files: Iterable[str], *, overwrite: bool
) -> Path:
    """Claim a folder as `claim_folder` does, but take over what an unfinished run left there."""
    resuming = out is not None and (out / UNFINISHED).exists()
    folder = claim_folder(out, command, files, overwrite=overwrite or resuming)
    (folder / UNFINISHED).touch()
    return folder


def mark_finished(folder: Path) -> None:
    (folder / UNFINISHED).unlink(missing_ok=True)
