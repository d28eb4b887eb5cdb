"""Replace several files of a folder at one instant, and leave its other files alone.

A rename is atomic for one file only. So each name first becomes a link to `now/NAME`, where `now`
is a link to the old files. One rename then points `now` at the new ones, and the links become
plain files again. However the process ends, the names lead to all of the old or all of the new.
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from streambasis.core.atomic import is_stream, replacing

STAGE = ".partial-results"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other run works in the folder. The system unlocks it when a process dies."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # There is no folder yet, or its disk has no locks.
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing_files(folder: Path, outdated: Iterable[str]) -> Iterator[Path]:
    """Yield an empty folder, whose files take their places in `folder` if the block succeeds.

    At that instant the `outdated` ones go. Links and pipes stay, and are written through just
    before. The caller holds the lock.
    """
    _settle(folder)  # After a run that was killed.
    try:
        (new := folder / STAGE / "new").mkdir(parents=True)
        yield new
        names = sorted({*os.listdir(new), *outdated})
        through = [n for n in names if (folder / n).is_symlink() or is_stream(folder / n)]
        with ExitStack() as stack:
            # The stack ends with the pipes, so a broken one leaves the links' targets as they were.
            for name in sorted(through, key=lambda name: is_stream(folder / name)):
                if (new / name).exists():
                    shutil.copyfile(new / name, stack.enter_context(replacing(folder / name)))
        _exchange(folder, [name for name in names if name not in through])
    finally:
        _settle(folder)


def _exchange(folder: Path, names: list[str]) -> None:
    stage = folder / STAGE

    def point(link: Path, target: Path | str) -> None:
        (stage / "link").symlink_to(target)
        (stage / "link").replace(link)

    (stage / "old").mkdir()
    try:
        point(stage / "now", "old")
        for name in names:
            if (folder / name).exists():
                (stage / "old" / name).hardlink_to(folder / name)
                with suppress(FileNotFoundError):
                    shutil.copymode(folder / name, stage / "new" / name)
            point(folder / name, Path(STAGE, "now", name))
        point(stage / "now", "new")
    except OSError:  # Where there are no links, as on FAT, the files can only go one by one.
        for name in names:
            _move(stage / "new" / name, folder / name)


def _settle(folder: Path) -> None:
    """Turn the links back into the files that they lead to."""
    if (folder / STAGE).exists():
        for path in list(folder.iterdir()):
            if path.is_symlink() and path.readlink() == Path(STAGE, "now", path.name):
                _move(folder / path.readlink(), path)
        shutil.rmtree(folder / STAGE)


def _move(source: Path, target: Path) -> None:
    """Without a source there is to be no target."""
    if source.exists():
        source.replace(target)
    else:
        target.unlink(missing_ok=True)
