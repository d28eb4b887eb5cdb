"""The rules of docs/architecture.md."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = ("algorithms", "baselines", "workflow")


def lint_imports(root):
    script = (
        f"import sys; sys.path[:0] = {SOURCES}; from importlinter.cli import lint_imports; "
        "sys.exit(lint_imports(no_cache=True))"
    )
    return subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)


def test_imports_go_one_way():
    result = lint_imports(ROOT)
    assert result.returncode == 0, result.stdout


def test_an_import_the_wrong_way_is_caught(tmp_path):
    for name in SOURCES:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    wrong = "def late():\n    from streambasis_bench.running import job\n"
    (tmp_path / "workflow/streambasis_bench/datasets/wrong.py").write_text(wrong)
    result = lint_imports(tmp_path)
    assert result.returncode and "datasets.wrong" in result.stdout


def private_imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for each in node.names:
                parts = f"{getattr(node, 'module', None) or ''}.{each.name}".split(".")
                yield from (part for part in parts if part[:1] == "_" and part[:2] != "__")


@pytest.mark.parametrize("source", ["from a import _b", "from a._b import c", "import a._b"])
def test_a_private_import_is_caught(source):
    assert list(private_imports(source)) == ["_b"]


def test_no_module_imports_an_underscore_name():
    for path in (path for name in SOURCES for path in (ROOT / name).rglob("*.py")):
        assert not list(private_imports(path.read_text("utf-8"))), path


def test_the_library_does_not_name_the_baselines():
    for path in (ROOT / "algorithms").rglob("*.py"):
        assert "streambasis_baselines" not in path.read_text("utf-8"), path


def flags_named(source):
    texts = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return [flag for text in texts for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]+", str(text))]


def test_only_the_command_line_names_flags():
    assert flags_named('f"{name} - a name--is odd; pass --drop-row"') == ["--drop-row"]
    for path in (ROOT / "algorithms").rglob("*.py"):
        assert path.parent.name == "cli" or not flags_named(path.read_text("utf-8")), path


def test_the_estimators_need_no_reader_s_package():
    # scikit-learn loads pandas wherever it is installed, so they are made unavailable.
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['pandas', 'h5py', 'anndata', 'dask'])); "
        "from streambasis import OLRSC, NeighborCut, OnlineConvexMF, load_model, spectral_labels"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
