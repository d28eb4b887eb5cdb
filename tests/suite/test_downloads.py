"""Fetching and preparing, against a server on loopback."""

import gzip
import hashlib
import io
import ssl
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import trustme
import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from streambasis_bench.datasets import download, web
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.prepare import prepare
from streambasis_bench.datasets.status import is_current

BODY = b"1.5,2,a\n2.5,1,a\n-1,3,b\n-2,4,b\n"
CHECKSUM = "sha256:" + hashlib.sha256(BODY).hexdigest()
CAUSES = {
    "truncated": "broken off",
    "corrupt": "wrong checksum",
    "page": "a web page",
    "202": "HTTP 202",
    "206": "HTTP 206",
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
            mode = self.server.faults.pop(0) if self.server.faults else "good"
        if mode == "limited":
            self.server.allowance -= 1
            mode = "good" if self.server.allowance >= 0 else "429"
        if mode.isdigit():
            self.send_response(int(mode))
            for name, value in self.server.headers.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(BODY)
        if mode == "silent":
            return self.server.closing.wait(5)
        body = self.server.bodies.get(mode, BODY)
        self.send_response(200)
        if mode == "encoded":
            body = gzip.compress(body, mtime=0)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:9] if mode in ("truncated", "stalled") else body)
        if mode == "stalled":
            self.server.closing.wait(5)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.faults, served.headers = [], [], {}
        served.bodies = {"corrupt": BODY[::-1], "page": b"\n<!DOCTYPE html><p>Sign in"}
        served.closing = threading.Event()
        served.url = f"http{'s' * bool(certificate)}://127.0.0.1:{served.server_port}"
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            served.socket = context.wrap_socket(served.socket, server_side=True)
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        try:
            yield served
        finally:
            served.closing.set()
            served.shutdown()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(web, "BACKOFF_SECONDS", 0)
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", (5, 0.6))
    with serving() as served:
        yield served


@pytest.fixture
def authority(server, monkeypatch):
    """A trusted root without a Subject Key Identifier, under the strict checks of Python 3.13."""
    made = trustme.CA()
    root = x509.load_pem_x509_certificate(made.cert_pem.bytes())
    builder = x509.CertificateBuilder(
        root.issuer,
        root.subject,
        root.public_key(),
        root.serial_number,
        root.not_valid_before_utc,
        root.not_valid_after_utc,
        [each for each in root.extensions if each.oid != x509.SubjectKeyIdentifier.oid],
    )
    key = serialization.load_pem_private_key(made.private_key_pem.bytes(), None)
    bundle = Path("roots.pem").resolve()
    bundle.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
    create = urllib3.util.create_urllib3_context

    def create_strict(*arguments, **options):
        context = create(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    for module in (urllib3.util, urllib3.connection):
        monkeypatch.setattr(module, "create_urllib3_context", create_strict)
    return made


def entry(server, *modes, **facts):
    urls = [f"{server.url}/{mode}/toy.data" for mode in modes]
    file = {"urls": urls, **(facts or {"checksums": [CHECKSUM]})}
    return {"reader": "class_last", "shape": [4, 2], "classes": [2, 2], "files": {"toy.data": file}}


def obtain(toy, mirror=None, **others):
    return prepare(Catalog.parse({"toy": toy, **others}).request("toy"), mirror)


@pytest.mark.parametrize("mode", CAUSES)
def test_a_bad_address_leads_to_the_next_and_then_to_a_message(server, mode):
    status = obtain(entry(server, mode))
    assert not status.datasets
    assert "toy.data" in status.notes[0]
    assert CAUSES[mode] in status.notes[0]
    assert not list(Path("data/downloads/toy").iterdir())
    assert obtain(entry(server, mode, "good")).datasets["toy"].shape == Shape(4, 2, 2)


@pytest.mark.parametrize("fault", ["202", "429", "500", "silent", "truncated", "corrupt"])
def test_a_passing_fault_is_retried(server, fault):
    server.faults.append(fault)
    assert obtain(entry(server, "flaky")).datasets
    assert len(server.asked) == 2


def test_a_connection_that_times_out_is_tried_again(server, monkeypatch):
    connect, faults = urllib3.util.connection.create_connection, [TimeoutError()] * 5

    def reluctant(*arguments, **options):
        if faults:
            raise faults.pop()
        return connect(*arguments, **options)

    monkeypatch.setattr(urllib3.util.connection, "create_connection", reluctant)
    assert "no connection (timed out)" in obtain(entry(server, "good")).notes[0]
    assert len(faults) == 2
    assert obtain(entry(server, "good")).datasets


@pytest.mark.parametrize("status", ["202", "429", "503"])
@pytest.mark.parametrize(("asked", "waits"), [("7", [7]), ("86400", [120]), ("soon", [])])
def test_retry_after_is_obeyed_within_reason(server, monkeypatch, status, asked, waits):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    server.faults, server.headers = [status], {"Retry-After": asked}
    assert obtain(entry(server, "flaky")).datasets
    assert list(filter(None, slept)) == waits


def many_files(*servers):
    files = {
        name: {"urls": [f"{each.url}/limited/{name}" for each in servers], "checksums": [CHECKSUM]}
        for name in (f"part{number}.data" for number in range(155))
    }
    return {"reader": "class_last", "files": files}


def test_each_run_goes_on_where_a_host_s_limit_stopped_the_last(server):
    catalog, saved = Catalog.parse({"toy": many_files(server)}), Path("status.json")
    for here in 60, 120, 155:
        server.allowance = 60
        assert not is_current(saved, catalog, None)
        (status := prepare(catalog.request("toy"), None)).write(saved)
        assert len(list(Path("data/downloads/toy").iterdir())) == here
        if here < 155:
            (note,) = status.notes
            assert f"HTTP 429); {here} of 155 files are here" in note and "run again later" in note
            assert f"part{here}.data and {154 - here} more" in note
    assert status.datasets and is_current(saved, catalog, None)


def test_a_second_host_takes_over_and_the_first_is_left_alone(server):
    with serving() as second:
        server.allowance, second.allowance, server.headers = 60, 1000, {"Retry-After": "3600"}
        assert obtain(many_files(server, second)).datasets
        assert (len(server.asked), len(second.asked)) == (61, 95)


def test_a_pinned_file_on_github_has_a_second_host():
    hopkins = Catalog.parse(default_entries())["hopkins155"]
    first, second = download.remote_files(hopkins, None)[0].addresses
    owner, repository, commit, path = first.split("/", 6)[3:]
    assert second == f"https://cdn.jsdelivr.net/gh/{owner}/{repository}@{commit}/{path}"


def test_a_file_that_is_not_ready_is_not_within_reach(server):
    assert web.answers(f"{server.url}/good/toy.data")
    assert not web.answers(f"{server.url}/202/toy.data")


def test_a_gz_file_stays_packed_whatever_the_server_declares(server):
    web.save(f"{server.url}/encoded/toy.data.gz", Path("packed"))
    web.save(f"{server.url}/encoded/toy.data", Path("plain"))
    assert gzip.decompress(Path("packed").read_bytes()) == Path("plain").read_bytes() == BODY


def test_only_the_named_site_may_lack_a_subject_key_identifier(authority, monkeypatch):
    certificate = authority.issue_cert("127.0.0.1")
    with serving(certificate) as named, serving(certificate) as other:
        monkeypatch.setattr(web, "LENIENT_SITES", (f"{named.url}/",))
        named.headers = {"Location": f"{other.url}/good/toy.data"}
        for toy in entry(other, "good"), entry(named, "302"):
            assert "TLS failed: Missing Subject Key Identifier" in obtain(toy).notes[0]
        assert not other.asked
        assert web.answers(f"{named.url}/good/toy.data")
        assert obtain(entry(named, "good")).datasets


@pytest.mark.parametrize("flaw", ["mismatch", "issuer"])
def test_the_named_site_is_still_verified(authority, monkeypatch, flaw):
    issuer, name = (authority, "127.0.0.2") if flaw == "mismatch" else (trustme.CA(), "127.0.0.1")
    with serving(issuer.issue_cert(name)) as named:
        monkeypatch.setattr(web, "LENIENT_SITES", (f"{named.url}/",))
        (note,) = obtain(entry(named, "good")).notes
        assert "TLS failed" in note
        assert flaw in note
        assert not named.asked


def test_the_lenient_site_is_that_of_libsvm():
    (url,) = default_entries()["mushrooms"]["files"]["mushrooms"]["urls"]
    assert url.startswith(web.LENIENT_SITES)


def test_a_fallback_keeps_the_name_and_comes_before_the_stand_in(server):
    toy = entry(server, "404") | {"fallback": "copy", "stand_in": "iris"}
    status = obtain(toy, copy=entry(server, "403"), iris={"bundled": "iris"})
    assert (status.datasets["toy"].name, status.missing) == ("iris", ["toy", "copy"])
    status = obtain(toy, copy=entry(server, "good"), iris={"bundled": "iris"})
    assert (status.datasets["toy"].name, status.missing) == ("toy", [])


@pytest.mark.parametrize("facts", [{"checksums": [CHECKSUM]}, {"reported": CHECKSUM}])
def test_a_sound_copy_is_kept_and_a_corrupt_one_fetched_again(server, facts):
    toy, copy = entry(server, "good", **facts), Path("data/downloads/toy/toy.data")
    assert obtain(toy) == obtain(toy)
    assert len(server.asked) == 1
    copy.write_bytes(BODY[:12])
    assert obtain(toy).datasets
    assert copy.read_bytes() == BODY


def test_shape_and_classes_decide_where_a_checksum_is_only_reported(server):
    toy = entry(server, "good", reported="md5:00")
    status = obtain(toy)
    assert status.datasets
    assert CHECKSUM in status.notes[0]
    assert "sizes [2, 2] in place of [1, 3]" in obtain(toy | {"classes": [1, 3]}).notes[0]
    assert "shape (4, 2) in place of (5, 2)" in obtain(toy | {"shape": [5, 2]}).notes[0]


def test_a_mirror_replaces_the_publishers(server):
    assert not obtain(entry(server, "good"), mirror=f"{server.url}/404/").datasets
    assert server.asked == ["/404/toy/toy.data"]


def test_a_file_can_come_from_inside_a_zip(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("toy.data", BODY)
        archive.writestr("../../escaped", "no")
    server.bodies["zip"] = packed.getvalue()
    toy = entry(server, urls=[f"{server.url}/zip/toy.zip#toy.data"], checksums=[CHECKSUM])
    assert obtain(toy).datasets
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
