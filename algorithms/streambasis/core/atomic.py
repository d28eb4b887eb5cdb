"""Write files so that a reader finds the whole file or none."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# /dev/stdout and its like lead to a regular file when the shell has redirected them.
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, which must not be replaced."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or path.absolute().parent in _DESCRIPTOR_FOLDERS


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds.

    A symbolic link stays, and its target is replaced. A pipe or a device is sent the content.
    """
    name = f".partial-{uuid.uuid4().hex[:12]}{path.suffix}"
    if is_stream(path):
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder, name)
            with Path(folder, name).open("rb") as written, path.open("ab") as stream:
                shutil.copyfileobj(written, stream)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(name)
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")
