"""Fetching and preparing, against a server on loopback."""

import hashlib
import io
import tarfile
import threading
import tracemalloc
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import load_svmlight_file

from streambasis_bench.datasets import download, layouts
from streambasis_bench.datasets.prepare import prepare
from streambasis_bench.datasets.sources import request_for
from streambasis_bench.settings import load_settings

BODY = b"1.5,2,a\n2.5,1,a\n-1,3,b\n-2,4,b\n"
CHECKSUM = "sha256:" + hashlib.sha256(BODY).hexdigest()
CAUSES = {
    "truncated": "broken off",
    "corrupt": "wrong checksum",
    "page": "a web page",
    "403": "HTTP 403",
    "500": "HTTP 500",
    "stalled": "stalled",
    "silent": "stalled",
}


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        self.server.asked.append(self.path)
        mode = self.path.split("/")[1]
        if mode == "flaky":
            mode = "500" if len(self.server.asked) == 1 else "good"
        if mode.isdigit():
            return self.send_error(int(mode))
        if mode == "silent":
            return self.server.closing.wait(5)
        body = self.server.bodies.get(mode, BODY)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:9] if mode in ("truncated", "stalled") else body)
        if mode == "stalled":
            self.server.closing.wait(5)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", (2, 0.4))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.closing = [], threading.Event()
        served.bodies = {"corrupt": BODY[::-1], "page": b"\n<!DOCTYPE html><p>Sign in"}
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.closing.set()
        served.shutdown()


def entry(server, *modes, **facts):
    urls = [f"{server.url}/{mode}/toy.data" for mode in modes]
    file = {"urls": urls, **(facts or {"checksums": [CHECKSUM]})}
    return {"reader": "class_last", "shape": [4, 2], "classes": [2, 2], "files": {"toy.data": file}}


def obtain(toy, mirror=None):
    return prepare(request_for("toy", {"toy": toy}), mirror)


@pytest.mark.parametrize("mode", CAUSES)
def test_a_bad_address_leads_to_the_next_and_then_to_a_message(server, mode):
    status = obtain(entry(server, mode))
    assert not status["datasets"]
    assert "toy.data" in status["notes"][0]
    assert CAUSES[mode] in status["notes"][0]
    assert not list(Path("data/downloads/toy").iterdir())
    assert obtain(entry(server, mode, "good"))["datasets"]["toy"]["shape"] == [4, 2, 2]


def test_a_passing_fault_is_retried(server):
    assert obtain(entry(server, "flaky"))["datasets"]
    assert len(server.asked) == 2


@pytest.mark.parametrize("facts", [{"checksums": [CHECKSUM]}, {"reported": CHECKSUM}])
def test_a_sound_copy_is_kept_and_a_corrupt_one_fetched_again(server, facts):
    toy, copy = entry(server, "good", **facts), Path("data/downloads/toy/toy.data")
    assert obtain(toy) == obtain(toy)
    assert len(server.asked) == 1
    copy.write_bytes(BODY[:12])
    assert obtain(toy)["datasets"]
    assert copy.read_bytes() == BODY


def test_shape_and_classes_decide_where_a_checksum_is_only_reported(server):
    toy = entry(server, "good", reported="md5:00")
    status = obtain(toy)
    assert status["datasets"]
    assert CHECKSUM in status["notes"][0]
    assert "sizes [2, 2] in place of [1, 3]" in obtain(toy | {"classes": [1, 3]})["notes"][0]
    assert "shape (4, 2) in place of (5, 2)" in obtain(toy | {"shape": [5, 2]})["notes"][0]


def test_a_mirror_replaces_the_publishers(server):
    assert not obtain(entry(server, "good"), mirror=f"{server.url}/404/")["datasets"]
    assert server.asked == ["/404/toy/toy.data"]


def test_a_file_can_come_from_inside_a_zip(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("toy.data", BODY)
        archive.writestr("../../escaped", "no")
    server.bodies["zip"] = packed.getvalue()
    toy = entry(server, urls=[f"{server.url}/zip/toy.zip#toy.data"], checksums=[CHECKSUM])
    assert obtain(toy)["datasets"]
    assert not list(Path().rglob("escaped"))


def test_a_stand_in_has_its_own_name_until_the_data_can_be_had(server, drive):
    toy = entry(server, "later") | {"stand_in": "iris-sklearn"}
    settings = {"methods": "largest-class", "datasets": "toy", "data": {"toy": toy}}
    server.bodies["later"] = b"<html>"
    assert set(drive(**settings)["dataset"]) == {"iris-sklearn"}
    assert "data/downloads/toy/" in Path("results/quick/notes.txt").read_text()
    assert Path("results/quick/gaps.txt").read_text() == ""
    del server.bodies["later"]
    assert set(drive(**settings)["dataset"]) == {"toy"}


def test_the_full_pbmc_layout_is_parsed_sparse_and_never_unpacked(tmp_path):
    pbmc = load_settings({})["data"]["pbmc"]
    paths = [tmp_path / name for name in pbmc["files"]]
    for path, n_cells in zip(paths, pbmc["classes"], strict=True):
        cells = np.arange(n_cells)
        counts = scipy.sparse.coo_array((cells + 1, (cells * 2, cells)), shape=(32738, n_cells))
        scipy.io.mmwrite(matrix := io.BytesIO(), counts)
        members = {"matrix.mtx": matrix.getvalue(), "genes.tsv": b"g", "../../../escaped": b"no"}
        with tarfile.open(path, "w:gz") as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(f"filtered_matrices_mex/hg19/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    tracemalloc.start()
    X, classes = layouts.populations(paths, pbmc)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(X.shape) == pbmc["shape"]
    assert np.unique(classes, return_counts=True)[1].tolist() == pbmc["classes"]
    assert (X[10085 + 7, 14], classes[10085 + 7]) == (8, "cd14_monocytes")
    assert peak < 100e6
    assert sorted(tmp_path.rglob("*")) == sorted(paths)


def test_usps_is_blurred_into_the_copy_that_the_paper_used(mirror, formats):
    X, y = layouts.usps([mirror / "usps/zip.test.gz"], {})
    expected, classes = load_svmlight_file(str(formats / "libsvm_usps_test_first299"))
    assert np.abs(X[:299] - expected.toarray()).max() < 1e-5
    assert np.array_equal(y[:299] + 1, classes)


@pytest.mark.parametrize(
    ("source", "name", "shape"),
    [("protein", "protein-2871", [2871, 357, 3]), ("wine", "wine", [178, 13, 3])],
)
def test_the_mirrors_files_pass_the_checks(mirror, tmp_path, monkeypatch, source, name, shape):
    monkeypatch.chdir(tmp_path)
    made = prepare(request_for(source, load_settings({})["data"]), str(mirror))["datasets"][source]
    assert (made["name"], made["shape"]) == (name, shape)
