"""Serves the viewer on loopback, drawing each session when the page asks for it."""

import json
import re
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from wbmind.architecture.errors import InputError, WbmindError
from wbmind.experiments.traces.page import Viewer

HOST = "127.0.0.1"


class ViewerServer(ThreadingHTTPServer):
    """Answers only under a random path, so other users and other sites cannot read the trace."""

    def __init__(self, viewer: Viewer, port: int = 0) -> None:
        self.viewer = viewer
        self.page = viewer.html(viewer.listing(viewer.start[0]))
        self.root = f"/{secrets.token_urlsafe(12)}/"
        self.drawing = threading.Lock()
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise InputError(f"--port {port}: cannot be used: {error.strerror}.") from None
        self.url = f"http://{HOST}:{self.server_port}{self.root}"


class _Handler(BaseHTTPRequestHandler):
    server: ViewerServer

    def do_GET(self) -> None:
        server = self.server
        asked = re.fullmatch(re.escape(server.root) + r"(listing|session/([0-9]{1,9}))?", self.path)
        if asked is None:
            self._reply(HTTPStatus.NOT_FOUND, "Use the address that wbmind printed.")
        elif asked[1] is None:
            self._reply(HTTPStatus.OK, server.page, "text/html")
        else:
            try:
                with server.drawing:
                    viewer = server.viewer
                    text = (
                        viewer.packed(int(asked[2])) if asked[2] else json.dumps(viewer.listing())
                    )
            except WbmindError as error:
                self._reply(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
            else:
                self._reply(HTTPStatus.OK, text)

    def _reply(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Content-Type-Options", "nosniff")
        with suppress(ConnectionError):  # the tab was closed
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""
