"""The viewer's page: the files of `viewer/`, Plotly, and a trace's sessions as data."""

import base64
import gzip
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import orjson

from wbmind.architecture.errors import InputError
from wbmind.architecture.files import write_text
from wbmind.architecture.trace.reader import Event
from wbmind.experiments.console import note, track
from wbmind.experiments.traces.diff import PIXELS
from wbmind.experiments.traces.origin import Changes, world_of
from wbmind.experiments.traces.trace import Trace, file_of, first_miss, heading, warning
from wbmind.experiments.traces.trials import About, title_of, trials_of
from wbmind.experiments.traces.why import explain
from wbmind.experiments.traces.wording import describe, key_name, value_text

# They share one scope, so each comes after those whose constants it needs at once.
SCRIPTS = (
    *("dom", "session", "mind", "rasters", "timeline", "account"),
    *("stage-dm2s", "stage-gcog", "stage-tomi", "stage-arc", "app"),
)


class Viewer:
    """The pages of one trace. They open at `trial` of `session`, or else at the first miss."""

    def __init__(self, trace: Trace, session: int | None, trial: int | None, changes: Changes):
        self.trace, self._file, self._changes = trace, file_of(trace), changes
        if trial is None:
            session, trial = first_miss(trace, session)
        account = trace.why(session, trial)
        self.start = account.session, account.trial
        if trace.task == "dm2s" and (changes.env or changes.sprites):
            world_of(trace, changes)

    def listing(self, only: int | None = None) -> list[dict[str, Any]]:
        """An entry for each session: its title, its wrong trials, and how many were scored."""
        entries: dict[int, dict[str, Any]] = {}
        for row in self.trace.trials(only):
            blank = {"session": row["session"], "title": row["id"], "wrong": [], "scored": 0}
            entry = entries.setdefault(row["session"], blank)
            entry["scored"] += row["correct"] is not None
            entry["wrong"] += [row["trial"]] * (row["correct"] is False)
        return list(entries.values())

    def html(
        self,
        listing: Sequence[dict[str, Any]],
        sessions: Iterable[tuple[int, str]] = (),
        notice: str = "",
    ) -> str:
        """A page that offers `listing`. With no `sessions`, it asks a server for the rest."""
        catalog = {
            "name": "/".join(self.trace.path.resolve().parts[-2:]),
            "task": self.trace.task,
            "notices": [warning(self.trace), notice],
            "sessions": listing,
            "start": self.start,
        }
        own = files(__package__) / "viewer"
        page = jinja2.Environment(autoescape=True).from_string(
            (own / "page.html").read_text("utf-8")
        )
        return page.render(
            catalog=catalog,
            sessions=sessions,
            style=(own / "page.css").read_text("utf-8"),
            script="\n".join((own / f"{name}.js").read_text("utf-8") for name in SCRIPTS),
            plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        )

    def write(self, path: Path, only: int | None, limit: int) -> None:
        """Write a page that needs no server. Past `limit` sessions, those with misses go first."""
        listing, notice = self.listing(only), ""
        if len(listing) > limit:
            notice = (
                f"This page holds {limit} of the trace's {len(listing):,} sessions, those with "
                "wrong answers first. For others, use --session or --limit, or leave out --out."
            )
            note(notice)
            kept = sorted(listing, key=lambda entry: not entry["wrong"])[:limit]
            listing = sorted(kept, key=lambda entry: entry["session"])
        numbers: Iterable[int] = [entry["session"] for entry in listing]
        if len(listing) > 1:
            numbers = track(numbers, "drawing")
        write_text(path, self.html(listing, ((n, self.packed(n)) for n in numbers), notice))

    def packed(self, number: int) -> str:
        """One session for the page: JSON, gzipped, in base 64."""
        task, entry = self.trace.task, heading(self._file, number)
        events, about = self._file.events(number), entry.about
        with self._file.decoding():
            session = {
                "session": number,
                "title": title_of(task, about),
                "about": about,
                "events": [_shown(event) for event in events],
                "trials": [
                    asdict(trial) | {"account": explain(task, number, about, trial, events)}
                    for trial in trials_of(task, about)
                ],
                **(self._pictures(about, events) if task == "dm2s" else {}),
            }
        if len(events) < entry.messages:
            session["notice"] = f"This session has {len(events)} of its {entry.messages} messages."
        return base64.b64encode(gzip.compress(orjson.dumps(session), 4, mtime=0)).decode()

    def _pictures(self, about: About, events: Sequence[Event]) -> dict[str, Any]:
        from wbmind.experiments.traces.redraw import pictures

        try:
            return {"pictures": pictures(world_of(self.trace, self._changes), about, events)}
        except InputError as error:
            notice = f"The screen is not drawn. {error}"
            return {"pictures": pictures(None, about, events), "notice": notice}


def _shown(event: Event) -> dict[str, Any]:
    fields = event.fields
    if event.type == "Frame":
        fields = {name: value for name, value in fields.items() if name not in PIXELS}
    shown = {
        **{name: getattr(event, name) for name in ("id", "type", "time_ms", "sender", "causes")},
        "text": describe(event),
        "fields": fields,
    }
    if event.type in ("Store", "Recall"):
        keys = fields.get("keys", [fields.get("key")])
        values = fields.get("values", [fields.get("value")])
        shown["bindings"] = [
            {"key": key, "name": key_name(key), "value": value, "text": value_text(key, value)}
            for key, value in zip(keys, values, strict=True)
        ]
    return shown
