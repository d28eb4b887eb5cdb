"""The rules of docs/architecture.md."""

import subprocess
import sys
from pathlib import Path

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


def test_the_estimators_need_no_reader_s_package():
    # scikit-learn loads pandas wherever it is installed, so they are made unavailable.
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['pandas', 'h5py', 'anndata', 'dask'])); "
        "from streambasis import OLRSC, NeighborCut, OnlineConvexMF, load_model, spectral_labels"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
