"""The survey as a plain web page, in a process of its own so that no cell holds a visitor up.

The server hands out one page, and passes each visitor's messages to a widget of their own. It
serves no file and runs no code of theirs.
"""

import json
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any

from prefwidgets.widgets.base import Json
from prefwidgets.widgets.bundling import bundle

PORT = 8765
MOST_BYTES = 100_000  # of one request
MOST_VISITORS = 500  # in memory. One who comes back later goes on from their journal.
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Survey</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="prefwidgets">
<link rel="icon" href="data:,"><style>{1} :root {{ --jp-ui-font-size1: 16px }} body {{ margin: 0 }}
main > .pw {{ max-width: none; border: 0 }}</style><main></main>
<script type="module">{0}</script>"""


class Server:
    """The parent's handle on the process. `visit(token, send)` makes a visitor's widget."""

    def __init__(self, visit: Callable[..., Any], network: bool | str, port: int) -> None:
        import cloudpickle  # which, unlike pickle, takes a notebook's functions along
        import segno

        host = network_address() if network is True else network or "127.0.0.1"
        job = cloudpickle.dumps((visit, host, port))
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # interrupting a cell must not end the survey
        )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(job)
        self._process.stdin.flush()
        self.address = self._process.stdout.readline().decode().strip()
        if not self.address.startswith("http://"):
            self.stop()
            raise OSError(f"The survey could not be served at {host}. {self.address}")
        self.qr_code = segno.make_qr(self.address) if network else None

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """The process ends when its input does, and so also with the kernel, however that ends."""
        if self.running:
            self._process.communicate()


def network_address() -> str:
    """This computer's address on the network that it has used the most."""
    import psutil

    traffic, state = psutil.net_io_counters(pernic=True), psutil.net_if_stats()
    found = [
        (traffic[name].bytes_recv, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and name in traffic and state[name].isup
        if not each.address.startswith(("127.", "169.254."))
    ]
    if not found:
        raise OSError("This computer is on no network. Connect it to the one that the phones use.")
    return max(found)[1]


def _listen(visit: Callable[..., Any], host: str, port: int, lock: Lock) -> ThreadingHTTPServer:
    page = PAGE.format(*bundle(__file__)).encode()
    replies: list[Json] = []
    widget_of = lru_cache(MOST_VISITORS)(lambda token: visit(token, lambda m, _: replies.append(m)))

    class Handler(BaseHTTPRequestHandler):
        protocol_version, timeout, disable_nagle_algorithm = "HTTP/1.1", 60, True

        def do_GET(self) -> None:
            if self.path.partition("?")[0] != "/":
                return self.send_error(404)
            return self._reply("text/html", page)

        def do_POST(self) -> None:
            try:
                kind, size = self.headers.get_content_type(), int(self.headers["Content-Length"])
                # Another site's page cannot send this type without asking, and is not answered.
                if kind != "application/json" or not 0 <= size < MOST_BYTES:
                    raise ValueError
                request = json.loads(self.rfile.read(size))
                with lock:
                    replies.clear()
                    for message in request["messages"]:
                        widget_of(request["token"])._handle(message, [])
                    content = json.dumps(replies).encode()
            except (ValueError, LookupError, TypeError, AttributeError):
                return self.send_error(400)
            return self._reply("application/json", content)

        def _reply(self, kind: str, content: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: Any) -> None:
            """Visitors' addresses are written nowhere."""

    class Listener(ThreadingHTTPServer):
        request_queue_size = 256  # a class arrives all at once
        allow_reuse_address = os.name != "nt"  # where it would let two surveys share a port

        def handle_error(self, *_: Any) -> None:
            """A phone that drops its connection sends again what was lost."""

    try:
        return Listener((host, port), Handler)
    except OSError:  # the port is taken
        return Listener((host, 0), Handler)


if __name__ == "__main__":
    visit, host, port = pickle.load(sys.stdin.buffer)
    try:
        server = _listen(visit, host, port, lock := Lock())
    except OSError as error:
        print(error)
        sys.exit(1)
    print(f"http://{host}:{server.server_port}", flush=True)
    Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
    lock.acquire()  # so that no answer is cut short
