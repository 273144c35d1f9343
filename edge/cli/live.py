"""`edge-learn` with no command: the cameras and their page."""

import contextlib
import hashlib
import os
import platform
import sys
import threading
from pathlib import Path
from typing import Any

import click

from edge.cli.events import STANDARD_OUTPUT, writing
from edge.cli.fleet import fleet_options, take_broker
from edge.cli.options import (
    caution_option,
    load_recogniser,
    output_path,
    recogniser_options,
    setting,
)
from edge.cli.secrets import keep_token, read_token
from edge.cli.terminal import Program, log, say


class _Repeated(click.types.StringParamType):
    envvar_list_splitter = "\n"  # and not any space, which a path may hold


@click.group(
    "edge-learn",
    cls=Program,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@setting(
    "--camera",
    type=_Repeated(),
    multiple=True,
    default=["0"],
    show_default=True,
    metavar="[NAME=]SOURCE",
    help="A camera's number, a device, an RTSP or HTTP address, a video, a picture or a folder; "
    "'browser', for the camera of whatever shows the page; or 'demo', which needs none. "
    "Repeat it for several.",
)
@setting(
    "--layout",
    type=_Repeated(),
    multiple=True,
    metavar="FILE",
    help="The zones and lines, one file for each camera in turn.  [default: beside the memory]",
)
@setting(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets in other devices that have the link it prints.",
)
@setting(
    "--port",
    type=click.IntRange(0, 65535),
    default=8340,
    show_default=True,
    help="0 picks a free one.",
)
@setting(
    "--certificate",
    type=Path,
    metavar="FILE",
    help="Serve HTTPS with this PEM certificate. A phone needs that to be the camera.",
)
@setting(
    "--certificate-key",
    type=Path,
    metavar="FILE",
    help="Its private key.  [default: in the same file]",
)
@setting("--no-browser", is_flag=True, help="Do not open the page.")
@recogniser_options
@caution_option
@setting(
    "--token-file",
    type=Path,
    metavar="FILE",
    help="Keep the token here, so that it outlasts a restart.",
)
@setting("--events", metavar="FILE", help="Append events as JSON lines; '-' is standard output.")
@setting("--name", help="This device's name in events.  [default: from the host's]")
@fleet_options
@click.version_option(package_name="edge-learn")
@click.pass_context
def main(context: click.Context, /, **options: Any) -> None:
    """Show an object to a camera, name it, and the device knows it from the next frame on.

    With no command, this starts the camera and opens the live page. The environment can give any
    option: EDGE_LEARN_CAMERA for --camera, and so on.
    """
    if context.invoked_subcommand:
        _hand_down(context, context.invoked_subcommand)
        return
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to stop, so no failure
        _run(**options)


def _hand_down(context: click.Context, name: str) -> None:
    """Make `--memory X forget Y` mean `forget Y --memory X`, so that no option is ignored."""
    taken = {each.name for each in main.commands[name].params if isinstance(each, click.Option)}
    given = {
        option: value
        for option, value in context.params.items()
        if context.get_parameter_source(option) is click.core.ParameterSource.COMMANDLINE
    }
    for option in given.keys() - taken:
        raise click.UsageError(f"--{option.replace('_', '-')} cannot come before {name!r}.")
    context.default_map = {name: given}


def _run(
    camera: tuple[str, ...],
    layout: tuple[str, ...],
    host: str,
    port: int,
    certificate: Path | None,
    certificate_key: Path | None,
    no_browser: bool,
    token_file: Path | None,
    events: str | None,
    name: str | None,
    **options: Any,
) -> None:
    broker, fleet_name = take_broker(options), options.pop("fleet")
    if certificate_key and not certificate:
        raise click.UsageError("--certificate-key needs --certificate.")
    if len(layout) > len(camera):
        raise click.UsageError("There are more layouts than cameras. Give one for each at most.")

    from threadpoolctl import threadpool_limits

    from edge.events import Journal
    from edge.fleet import Announcer, Fleet
    from edge.live import BrowserCamera, Live, open_cameras
    from edge.memory import Memory, clean_name
    from edge.web import Listener, load_certificate, serving

    with contextlib.ExitStack() as stack:
        # The quick failures come before the model, which may have to be downloaded.
        stack.enter_context(threadpool_limits(1, "blas"))  # The cores are for the networks.
        kept_token = read_token(token_file)
        tls = load_certificate(certificate, certificate_key) if certificate else None
        listener = stack.enter_context(Listener(host, port, kept_token, tls))
        layouts = [_layout_file(each) for each in layout]
        cameras = stack.enter_context(open_cameras(camera))
        first = next(iter(cameras.values()))
        path = Memory(options["memory"]).path
        journal = Journal(_own_name(path, first.name) if name is None else clean_name(name))
        fleet = None
        if events:
            stack.enter_context(writing(journal, events))
        if broker and fleet_name is not None:
            setup = {key: options[key] for key in ("backbone", "learner", "width")}
            fleet = Fleet(broker, fleet_name, path, **setup)
        recogniser = load_recogniser(**options)
        live = Live(recogniser, cameras, journal, dict(zip(cameras, layouts, strict=False)))
        if broker:
            live.announcer = stack.enter_context(Announcer(broker, journal, live.summaries))
        if fleet:
            live.fleet = stack.enter_context(fleet)
        stack.enter_context(serving(live, listener))
        stack.enter_context(live)  # It stops first, so that its last event reaches everyone.

        if listener.token and token_file and not kept_token:
            keep_token(token_file, listener.token)
        say(f"The live page is at {listener.link}", err=events == STANDARD_OUTPUT)
        if listener.token and kept_token:
            log.info("Add ?token= and the token in %s to that link.", token_file)
        elif listener.token:
            log.info("Whoever has that link can watch and teach. It is not shown again.")
        elif not no_browser:
            _open_browser(listener.link)
        from_page = any(isinstance(each, BrowserCamera) for each in cameras.values())
        if from_page and listener.token and not tls:
            log.warning("Another device's browser gives its camera only with --certificate.")
        watched = ("the page's camera" if it == BrowserCamera.name else it for it in cameras)
        log.info("Watching %s. Ctrl-C stops.", ", ".join(watched))
        live.wait()


def _layout_file(typed: str) -> Path:
    from edge.layout import read_layout

    if (path := output_path(Path(typed))).exists():
        read_layout(path)
    else:
        log.warning("There is no layout %s yet. What you draw on the page is saved there.", path)
    return path


def _own_name(memory: Path, camera: str) -> str:
    """The same at each start, and different for each program on one host."""
    mark = hashlib.sha256(ascii((str(memory), camera)).encode()).hexdigest()[:4]
    return f"{platform.node().partition('.')[0] or 'edge'}-{mark}"


def _open_browser(link: str) -> None:
    import webbrowser

    # With no screen, Python would start a text browser in this terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
