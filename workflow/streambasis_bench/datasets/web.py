"""One address over HTTP: its retries, its time limits and its certificate."""

import ssl
import sys
from pathlib import Path
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from tqdm import tqdm

HEADERS = {"User-Agent": "streambasis", "Accept-Encoding": "identity"}  # 10x refuses the default.
TIMEOUT_SECONDS = (15.0, 60.0)  # To connect, and between two bytes.
BACKOFF_SECONDS = 0.5
MAX_RETRY_AFTER_SECONDS = 120.0
PASSING_STATUSES = (202, 408, 429, 500, 502, 503, 504)  # 202: the file is not ready yet.
TOO_MANY = "HTTP 429"
# Taiwan's chains may lack a Subject Key Identifier, which Python demands from 3.13 on.
LENIENT_SITES = ("https://www.csie.ntu.edu.tw/",)


class Refused(Exception):
    """The address gave no file, and has had its retries."""


class BrokenOff(Exception):
    """The file began to arrive, so another try may bring it."""


class _Retry(urllib3.Retry):
    RETRY_AFTER_STATUS_CODES = frozenset()  # `status_forcelist` alone says what is retried.

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(super().parse_retry_after(retry_after), MAX_RETRY_AFTER_SECONDS)
        except urllib3.exceptions.InvalidHeader:
            return 0


class _LenientAdapter(HTTPAdapter):
    """Verifies the chain and the host's name as Python 3.12 does."""

    def build_connection_pool_key_attributes(
        self, request: Any, verify: Any, cert: Any = None
    ) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        context = urllib3.util.create_urllib3_context()
        context.verify_flags &= ~(ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN)
        if verify is True:  # Some releases of requests keep the roots in a context of their own.
            context.load_verify_locations(requests.utils.DEFAULT_CA_BUNDLE_PATH)
        return host, pool | {"ssl_context": context}


def _session(retries: urllib3.Retry | int) -> requests.Session:
    """An adapter is chosen for each request, so a redirect to another site is checked strictly."""
    session = requests.Session()
    session.headers.update(HEADERS)
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retries))
    for site in LENIENT_SITES:
        session.mount(site, _LenientAdapter(max_retries=retries))
    return session


def save(url: str, target: Path, waits: bool = True) -> None:
    """Unless it `waits`, a 429 ends it at once, as when there is another host to ask."""
    retries = _Retry(
        total=4,
        connect=2,
        read=1,
        other=0,  # A bad certificate stays bad.
        status_forcelist=[each for each in PASSING_STATUSES if waits or each != 429],
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
    )
    print(f"Downloading {url}", file=sys.stderr)
    with _session(retries) as session:
        try:
            response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
        except requests.RequestException as error:
            raise Refused(_cause(error)) from error
        with response:
            if response.status_code != 200:
                raise Refused(f"HTTP {response.status_code}")
            # Some servers declare a .gz file's own compression as that of the transfer.
            chunks = response.raw.stream(2**16, decode_content=not url.endswith((".gz", ".tgz")))
            size = response.raw.length_remaining
            bar = tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=None)
            try:
                with target.open("wb") as file, bar:
                    for chunk in chunks:
                        bar.update(file.write(chunk))
            except urllib3.exceptions.HTTPError as error:
                raise BrokenOff(_cause(error)) from error


def answers(url: str) -> bool:
    """A quick look, without retries, which downloads nothing."""
    try:
        with _session(0) as session, session.get(url, stream=True, timeout=3) as response:
            return response.status_code == 200
    except requests.RequestException:
        return False


def _cause(error: BaseException) -> str:
    errors = urllib3.exceptions
    if isinstance(error, requests.RequestException) and error.args:
        inner = getattr(error.args[0], "reason", error.args[0])
        error = inner if isinstance(inner, Exception) else error
    if isinstance(error, errors.SSLError):
        reason = error.args[0]
        return f"TLS failed: {getattr(reason, 'verify_message', None) or reason}"
    if isinstance(error, errors.NewConnectionError | errors.ProxyError):
        return f"no connection ({type(error).__name__})"
    if isinstance(error, errors.ConnectTimeoutError):
        return "no connection (timed out)"
    if isinstance(error, errors.TimeoutError):
        return "the connection stalled"
    return f"broken off ({type(error).__name__})"
