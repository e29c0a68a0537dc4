"""A real Voilà that serves a copy of the apps."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from jupyterlab_driver import PATIENCE


@dataclass(frozen=True)
class Voila:
    address: str
    folder: Path
    server: psutil.Process

    @property
    def kernels(self) -> list[psutil.Process]:
        return self.server.children()


@contextmanager
def open_voila(scratch: Path) -> Iterator[Voila]:
    folder, log = scratch / "apps", scratch / "log"
    shutil.copytree(Path(__file__).parents[1] / "notebooks/apps", folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}"]
    command = [sys.executable, "-m", "voila", *options]
    with log.open("w") as file, subprocess.Popen(command, cwd=folder, stderr=file) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield Voila(f"http://127.0.0.1:{port}", folder, psutil.Process(server.pid))
        finally:
            server.terminate()
