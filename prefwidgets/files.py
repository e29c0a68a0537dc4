"""Writing a file whole or not at all, and embedding one in a page."""

import os
import secrets
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` only once the block has put it all on disk."""
    path = Path(path).resolve()
    # Beside the file, so that it has the folder's access rules, as any new file there would.
    scratch = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        if path.exists():
            scratch.touch(0o600)
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            with suppress(OSError, AttributeError):  # not everyone may, and Windows has no chown
                os.chown(scratch, -1, path.stat().st_gid)
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
