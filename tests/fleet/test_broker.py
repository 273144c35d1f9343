import logging
import shutil
import socket
import subprocess

import pytest

from edge import EdgeError
from edge.fleet import Broker
from edge.fleet.link import Link


@pytest.mark.parametrize(
    ("address", "name", "user", "password"),
    [
        (" broker.lan ", "mqtt://broker.lan:1883", "", None),
        ("MQTTS://me@Broker/", "mqtts://broker:8883", "me", None),
        ("me:p%40ss@[::1]:99", "mqtt://[::1]:99", "me", "p@ss"),
    ],
)
def test_addresses_as_people_type_them(address, name, user, password):
    broker = Broker(address)
    assert (broker.name, broker.user, broker.password) == (name, user, password)


@pytest.mark.parametrize(
    "address",
    ["", "http://me:secret@a", "me:secret/x@a", "me:12#secret@a", "me:secret@a:b", "a..b"],
)
def test_a_bad_address_is_refused_without_repeating_it(address):
    with pytest.raises(EdgeError, match="must look like") as refusal:
        Broker(address)
    assert "secret" not in str(refusal.value)


@pytest.fixture
def guarded(broker):
    """The broker with TLS, a certificate for each side and a password."""
    if not (shutil.which("openssl") and shutil.which("mosquitto_passwd")):
        pytest.skip("needs openssl and mosquitto_passwd")
    new = "openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for command in (
        f"{new} -subj /CN=broker -addext subjectAltName=IP:127.0.0.1 -keyout b.key -out b.pem",
        f"{new} -subj /CN=device -keyout d.key -out d.pem",
        "mosquitto_passwd -b -c passwords bench hunter2",
    ):
        subprocess.run(command.split(), cwd=broker.folder, check=True, capture_output=True)
    tls = "certfile b.pem\nkeyfile b.key\ncafile d.pem\nrequire_certificate true"
    broker.start(f"{tls}\npassword_file passwords")
    files = {"ca": "b.pem", "certificate": "d.pem", "key": "d.key"}
    right = {"password": "hunter2"} | {key: broker.folder / file for key, file in files.items()}
    return lambda **wrong: Broker(f"mqtts://bench@127.0.0.1:{broker.port}", **right | wrong)


def test_lessons_travel_over_tls_with_a_password(guarded, device, level):
    a, b = (device(address=guarded()).join() for _ in range(2))
    a.learn("mug", 1)
    assert level(a, b) == {"mug": 20}


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"password": "hunter3"}, "Check the user and the password"),
        ({"ca": None}, "not trusted.*--broker-ca"),
        ({"certificate": None, "key": None}, "hung up|cannot be reached"),
    ],
)
def test_a_way_in_that_fails_is_named_and_no_secret_is(guarded, device, caplog, wrong, cause):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(EdgeError, match=cause) as refusal:
        device(address=guarded(**wrong)).join().fleet.wait(60)
    assert "hunter" not in str(refusal.value) + caplog.text


def test_a_broker_that_forbids_publishing_says_so(broker, device):
    (broker.folder / "rules").write_text("topic read #\n")
    broker.start("allow_anonymous true\nacl_file rules")
    a = device()
    a.learn("mug", 1)
    with pytest.raises(EdgeError, match="refused a message: Not authorized"):
        a.join().fleet.wait(60)


def test_no_more_messages_await_an_answer_than_the_broker_allows():
    """This broker takes two at a time, and never answers them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        with Link(Broker(f"127.0.0.1:{server.getsockname()[1]}"), "a test", lambda: None) as link:
            for number in range(100):
                link.publish(f"test/{number}", b"x")
            connection, heard = server.accept()[0], b""
            connection.settimeout(60)
            connection.sendall(b"\x20\x06\0\0\x03\x21\0\x02")  # CONNACK, Receive Maximum 2
            while heard.count(b"test/") < 2:
                heard += connection.recv(4096) or pytest.fail("The link hung up.")
        with connection, connection.makefile("rb") as rest:
            assert (heard + rest.read()).count(b"test/") == 2


def test_a_backlog_gets_through_a_narrow_window(broker, until):
    broker.start("allow_anonymous true\nmax_inflight_messages 2")
    with Link(Broker(broker.address), "a test", lambda: None) as link:
        until(lambda: link.connected)
        link.delivered([link.publish(f"test/{number}", b"x") for number in range(100)][-1])
    assert len(broker.retained()) == 100


def test_a_certificate_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("no certificate")
    for file, cause in (("notes.txt", "not PEM"), ("missing.pem", "No such file")):
        for use in ("ca", "certificate"):
            with pytest.raises(EdgeError, match=f"{file}: .*{cause}"):
                Broker("mqtts://broker", **{use: tmp_path / file})
    with pytest.raises(EdgeError, match="mqtts://"):
        Broker("mqtt://broker", ca=tmp_path / "notes.txt")
