import gc
import os
from pathlib import Path

import numpy as np
import pytest

from streambasis_bench.fingerprint.recording import RARELY

TESTS = Path(__file__).parent
SHARED = Path(os.environ.get("STREAMBASIS_TEST_DATA", TESTS.parent.parent / "shared"))


def pytest_configure():
    gc.set_threshold(RARELY)  # Compiling makes very many objects.
    # For the workers of `-n`: a thread that spins while it waits would take another worker's core.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def shared_folder(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"set STREAMBASIS_TEST_DATA to a folder that holds {name}/")
    return SHARED / name


@pytest.fixture(scope="session")
def mirror():
    return shared_folder("datasets")


@pytest.fixture(scope="session")
def formats():
    return shared_folder("formats")


@pytest.fixture(scope="session")
def authors():
    """What the papers' own programs gave on a small generated input."""
    return dict(np.load(TESTS / "authors_outputs.npz"))
