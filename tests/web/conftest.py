import contextlib
import shutil
import subprocess

import httpx
import pytest
from pages import OFFLINE
from stages import Stage

from edge import Recogniser
from edge.live import Live, NotNowError
from edge.web import Listener, serving


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    stage, memory = Stage(), tmp_path_factory.mktemp("live") / "memory.edge"
    with stage.camera() as camera, Live(Recogniser(memory), {"the stage": camera}) as live:
        desk = live.station().desk

        def progress():
            if lesson := desk.running:
                return lesson.progress.frames
            with contextlib.suppress(NotNowError):
                return (pointed := desk.describe()["pointed"]) and desk.pointed_at(pointed["id"])

        stage.progress = progress
        yield live, stage, memory


@pytest.fixture
def live(running):
    """Real recognition, looking at the mug, with nothing taught."""
    live, stage, _ = running
    stage.showing = "mug"
    stage.settle()
    yield live
    if lesson := live.state()["lesson"]:
        live.find_lesson(lesson["id"]).cancel()
        live.find_lesson(lesson["id"]).ended.wait()
    for known in live.recogniser.classes:
        live.recogniser.forget(known.name)
    if live.recogniser.memory.exists:
        live.recogniser.purge()
    live.recogniser.caution = 0.5
    live.note_classes()


@pytest.fixture
def stage(running):
    return running[1]


@pytest.fixture
def memory(running):
    return running[2]


@pytest.fixture
def serve(live):
    """Start a server, and return its listener and a client that reaches it on loopback."""
    with contextlib.ExitStack() as stack:

        def start(host="127.0.0.1"):
            listener = stack.enter_context(Listener(host, 0))
            stack.enter_context(serving(live, listener))
            address = f"http://127.0.0.1:{listener.port}"
            # The server drops an idle connection, perhaps just as it is used again.
            fresh = httpx.Limits(keepalive_expiry=0.1)
            client = httpx.Client(base_url=address, trust_env=False, timeout=60, limits=fresh)
            return listener, stack.enter_context(client)

        yield start


@pytest.fixture
def client(serve):
    return serve()[1]


@pytest.fixture
def teach(client):
    def lesson(name, frames=2):
        response = client.post("/api/lessons", json={"name": name, "frames": frames, "wait": True})
        return response.raise_for_status().json()

    return lesson


@pytest.fixture(scope="module")
def launch():
    """Start Chromium, with any further flags."""
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=60_000)
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    executable = next(found, None) or pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield lambda *flags: driver.chromium.launch(
            executable_path=executable, args=[*OFFLINE, *flags]
        )


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture
def page(request, browser, client):
    """The live page, which must raise no error and ask nothing of any other site."""
    faults, address = [], str(client.base_url)
    with browser.new_context(**getattr(request, "param", {})) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent))
        # A request sent just as interception is first turned on may slip past it.
        page.route("**/never", lambda route: route.abort())
        page.goto(address)
        page.locator("#label", has_text="unknown").wait_for(timeout=60_000)
        yield page
    assert faults == []


@pytest.fixture
def expect(page):
    return pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="session")
def certify(tmp_path_factory):
    """Make a certificate for 127.0.0.1, and return its file and its key's."""

    def make(protection=("-noenc",)):
        openssl = shutil.which("openssl") or pytest.skip("needs openssl")
        folder = tmp_path_factory.mktemp("certificate")
        words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=edge-learn"
        words += " -addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
        command = [openssl, *words.split(), *protection]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return folder / "cert.pem", folder / "key.pem"

    return make
