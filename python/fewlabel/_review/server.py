"""Serves one page and its calls, to this machine and to the holder of one address alone."""

import asyncio
import json
import os
import secrets
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import Thread
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.web import Application, RequestHandler

Call = Callable[[bytes], dict[str, Any]]
_Tasks = set[asyncio.Task[Any]]

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page itself holds the rest.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Handler(RequestHandler):
    def initialize(
        self, token: str, page: str, calls: Mapping[str, Call], open_calls: _Tasks
    ) -> None:
        self._token, self._page, self._calls, self._open_calls = token, page, calls, open_calls

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        """Any port will do, since a tunnel may have its own. No other site has these names."""
        request, headers = self.request, self.request.headers
        token, _, self._name = request.path.removeprefix("/").partition("/")
        origin = f"http://{headers.get('Host')}"
        if (
            "Host" not in headers
            or request.host_name not in (_LOOPBACK, "localhost")
            or headers.get("Origin", origin) != origin
            or not secrets.compare_digest(token.encode(), self._token.encode())
        ):
            self._refuse(403, "Open the full address that fewlabel printed when it last started.")

    def get(self) -> None:
        if self._name:
            self._refuse(404, "There is no such page.")
        elif not self.request.path.endswith("/"):
            self.redirect(f"/{self._token}/")
        else:
            self.write(self._page)

    async def post(self) -> None:
        if (call := self._calls.get(self._name)) is None:
            return self._refuse(404, "There is no such call.")
        if task := asyncio.current_task():
            self._open_calls.add(task)
            task.add_done_callback(self._open_calls.discard)
        try:
            reply = await asyncio.to_thread(call, self.request.body)
        except (OSError, ValueError) as error:
            reply = {"problem": str(error)}
        self.set_header("Content-Type", "application/json")
        self.write(json.dumps(reply, allow_nan=False))

    def _refuse(self, status: int, why: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain")
        self.finish(why)


class Server:
    """It takes its port at once, so that a busy one is known before the table is prepared."""

    def __init__(self, port: int):
        if not (isinstance(port, int) and 0 <= port < 2**16):
            raise ValueError(f"The port must be a number from 0 to 65535, and is {port!r}.")
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise ValueError(f"The port {port} cannot be used: {cause}. Choose another.") from None
        self._socket.setblocking(False)
        self._token = secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/{self._token}/"

    def close(self) -> None:
        self._socket.close()

    @contextmanager
    def serving(self, page: str, calls: Mapping[str, Call]) -> Iterator[None]:
        """The event loop has a thread of its own, since a notebook's is taken."""
        events, stop = asyncio.new_event_loop(), asyncio.Event()

        async def serve() -> None:
            open_calls: _Tasks = set()
            parts = {"token": self._token, "page": page, "calls": calls, "open_calls": open_calls}
            server = HTTPServer(Application([(".*", _Handler, parts)], log_function=lambda _: None))
            server.add_socket(self._socket)
            await stop.wait()
            server.stop()
            await asyncio.gather(*open_calls)  # Such as the one that asked to finish.
            await server.close_all_connections()
            await asyncio.gather(*open_calls)

        thread = Thread(target=events.run_until_complete, args=[serve()], daemon=True)
        thread.start()
        try:
            yield
        finally:
            events.call_soon_threadsafe(stop.set)
            thread.join()
            events.close()
