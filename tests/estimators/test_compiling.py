import importlib
import sys

import numba
import pytest

from streambasis.core.compiling import explaining_waits

HEAD = "from streambasis.core.compiling import kernel\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "calling.py").write_text(
        f"{HEAD}from called import inner\n@kernel()\ndef outer():\n    return inner()\n"
    )

    def unload():
        for name in ("calling", "called"):
            sys.modules.pop(name, None)

    def load(value):
        (tmp_path / "called.py").write_text(f"{HEAD}@kernel()\ndef inner():\n    return {value}\n")
        unload()
        importlib.invalidate_caches()
        return importlib.import_module("calling").outer

    yield load
    unload()


def test_the_cache_is_used_until_a_called_kernel_s_file_changes(load):
    assert load(1)() == 1
    again = load(1)
    assert again() == 1 and again.stats.cache_hits
    assert load(22)() == 22


def test_kernels_run_where_no_cache_can_be_written(load, tmp_path, monkeypatch):
    (blocked := tmp_path / "__pycache__").touch()  # a file, in which not even root makes a folder
    for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(blocked))
    outer = load(1)
    assert outer() == 1 and outer.stats.cache_path is None


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 0), ("nbi", 40), ("nbc", 40)])
def test_a_damaged_cache_is_made_anew(load, tmp_path, suffix, kept):
    load(1)()
    files = list(tmp_path.glob(f"__pycache__/*.{suffix}"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:kept])
    assert load(1)() == 1
    again = load(1)
    assert again() == 1 and again.stats.cache_hits


def test_a_wait_is_explained_once_and_only_if_there_is_one(load):
    said = []
    for _ in range(2):  # The first round compiles two kernels, and the second none.
        with explaining_waits(said.append):
            load(1)()
        assert len(said) == 1 and "Compiling" in said[0]
