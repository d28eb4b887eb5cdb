"""The project's files agree with each other, and its Python examples run."""

import doctest
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import streambasis
import streambasis_baselines
from streambasis.convex import online_cvxmf
from streambasis.neighbors import neighbor_cut
from streambasis.subspace import olrsc

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PAGES = ["README.md", "docs/estimators.md", "docs/neighbor-cut.md", "docs/algorithms.md"]


def test_the_conda_environment_agrees_with_pyproject():
    *packages, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    wanted = {each.name: set(each.specifier) for each in map(Requirement, PROJECT["dependencies"])}
    wanted |= {"python": set(Requirement("python" + PROJECT["requires-python"]).specifier)}
    for package in map(Requirement, set(packages) - {"pip"}):
        assert wanted[package.name.removesuffix("-base")] <= set(package.specifier)
    assert pip == {"pip": ["-e .[dev]"]}


def test_the_lock_file_satisfies_pyproject():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    locked = dict(line.lower().split("==") for line in lines if not line.startswith("#"))
    needed = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["bench"]
    for requirement in map(Requirement, needed):
        assert locked[requirement.name] in requirement.specifier


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_in_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("module", [olrsc, online_cvxmf, neighbor_cut])
def test_the_examples_in_a_docstring_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_importing_the_library_compiles_nothing_and_leaves_the_suite_out(tmp_path):
    modules = subprocess.check_output(
        [sys.executable, "-c", "import sys; from streambasis import *; print(*sys.modules)"],
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
        text=True,
    ).split()
    assert not {"streambasis_baselines", "streambasis_bench", "matplotlib", "cvxpy"} & set(modules)
    assert not list(tmp_path.rglob("*.nb?"))


def test_the_api_reference_lists_every_public_name():
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs/api").glob("*.md"))
    listed = set(re.findall(r"^::: .*\.(\w+)$", pages, re.MULTILINE))
    assert listed == {*streambasis.__all__, *streambasis_baselines.__all__, "cluster"}
