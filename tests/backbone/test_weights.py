"""The hub's real client, against a hub on this machine that is busy at times."""

import dataclasses
import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import close_session, constants

from edge import EdgeError
from edge.backbone.cards import built_in
from edge.backbone.weights import download_file

CONTENT = b"weights"
CARD = dataclasses.replace(built_in()["mobilenetv4"], sha256=hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def refusals(tmp_path, monkeypatch):
    """For each method, the statuses that the hub gives before it serves the file."""
    waiting = {"HEAD": [], "GET": []}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(waiting[self.command].pop() if waiting[self.command] else 200)
            self.send_header("X-Repo-Commit", CARD.revision)
            self.send_header("ETag", CARD.sha256)
            self.send_header("Content-Length", len(CONTENT))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        serve_from(server.server_port, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        close_session()
        yield waiting
        close_session()
        server.shutdown()


def serve_from(port, monkeypatch):
    template = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("methods", [["HEAD"], ["GET"], ["HEAD", "GET"]])
def test_a_busy_hub_is_waited_for_even_to_mend_a_file(refusals, status, methods):
    for _ in ("missing", "damaged"):
        refusals.update({method: [status] * 3 for method in methods})
        file = download_file(CARD)
        assert (file.read_bytes(), refusals) == (CONTENT, {"HEAD": [], "GET": []})
        file.write_bytes(b"damaged")


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_hub_that_stays_busy_is_named(refusals, method):
    refusals[method] = [503] * 50
    with pytest.raises(EdgeError, match=r"answered 503 Service Unavailable.*Try later"):
        download_file(CARD)


def test_timeouts_that_mean_for_ever_do_not_overflow(refusals, tmp_path):
    refusals["GET"] = [503]  # so that the wait for a busy hub connects too
    settings = {
        "HF_ENDPOINT": constants.HUGGINGFACE_CO_URL_TEMPLATE.partition("/{")[0],
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_ETAG_TIMEOUT": "1500000000",
        "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
    }
    program = (
        "from edge.backbone.weights import Card, download_file;"
        f"print(download_file({CARD!r}).read_text(), end='')"
    )
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=os.environ | settings, timeout=60) == CONTENT


def test_no_network_fails_at_once_with_its_cause(refusals, monkeypatch):
    monkeypatch.setattr("time.sleep", pytest.fail)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        serve_from(deaf.getsockname()[1], monkeypatch)
        with pytest.raises(EdgeError, match=r"refused.*needs the network"):
            download_file(CARD)


def test_a_socks_proxy_names_the_missing_package(refusals, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(EdgeError, match=r"SOCKS.*pip install socksio"):
            download_file(CARD)
