import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from streambasis.core.atomic import replacing, write_text

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and /dev/fd")


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    write_text(path := tmp_path / "labels.csv", "old")
    with pytest.raises(ZeroDivisionError), replacing(path) as partial:
        partial.write_text(str(1 / 0))
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


@POSIX
@pytest.mark.parametrize("dangling", [False, True])
def test_a_link_stays_and_its_target_is_written(tmp_path, dangling):
    link, target = tmp_path / "link.csv", tmp_path / "target"
    link.symlink_to(target.name)
    if not dangling:
        target.touch(0o600)
    write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    assert dangling or target.stat().st_mode & 0o777 == 0o600


@POSIX
def test_a_named_pipe_stays_and_gets_the_content(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(pipe.read_text)
        write_text(pipe, "new")
        assert reader.result(30) == "new"
    assert pipe.is_fifo()


@POSIX
def test_a_descriptor_that_leads_to_a_file_is_appended_to(tmp_path):
    write_text(log := tmp_path / "log", "old ")
    with log.open("a") as file:
        write_text(Path(f"/dev/fd/{file.fileno()}"), "new")
    assert log.read_text() == "old new"
