"""The options that name a broker, and `edge-learn sync`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.classes import tell_notices
from edge.cli.options import setting, setup_options, together
from edge.cli.secrets import read_secret
from edge.cli.terminal import say
from edge.errors import EdgeError

if TYPE_CHECKING:
    from edge.fleet import Broker

PASSWORD = "EDGE_LEARN_BROKER_PASSWORD"
_FILE: dict[str, Any] = {"type": Path, "metavar": "FILE"}

fleet_options = together(
    setting("--broker", metavar="URL", help="An MQTT broker: mqtt[s]://[USER@]HOST[:PORT]."),
    setting(
        "--fleet", metavar="NAME", help="Share lessons with the broker's devices of this name."
    ),
    setting("--broker-password-file", **_FILE, help=f"Holds its password; or set {PASSWORD}."),
    setting("--broker-ca", **_FILE, help="The authority that signed its certificate."),
    setting(
        "--broker-cert", **_FILE, help="This device's certificate, if the broker asks for one."
    ),
    setting("--broker-key", **_FILE, help="That certificate's key, if it is in another file."),
)


def take_broker(options: dict[str, Any]) -> Broker | None:
    """Take the broker's options out of `options`, and return the broker that they name."""
    address, file = options.pop("broker"), options.pop("broker_password_file")
    ca, certificate, key = (options.pop(f"broker_{part}") for part in ("ca", "cert", "key"))
    if not address:
        if options["fleet"] is not None:
            raise click.UsageError("A fleet needs a broker. Name one with --broker.")
        return None
    from edge.fleet import Broker

    source = click.get_current_context().get_parameter_source("broker")
    if source is not click.core.ParameterSource.ENVIRONMENT and Broker(address).password:
        raise EdgeError(
            "Any user of this machine can read a command line, so take the password out of "
            f"--broker. Set {PASSWORD}, or give --broker-password-file."
        )
    password = read_secret(file) if file else os.environ.get(PASSWORD, "").strip("\r\n")
    return Broker(address, password=password, ca=ca, certificate=certificate, key=key)


@click.command(short_help="Exchange lessons with a fleet once, with no camera.")
@fleet_options
@setup_options
def sync(**options: Any) -> None:
    """Give the broker what this memory has been taught, take what it holds, and exit."""
    broker, name = take_broker(options), options.pop("fleet")
    if not broker or name is None:
        raise click.UsageError("Give both --broker and --fleet.")
    from edge.fleet import Fleet
    from edge.memory import Memory

    with Fleet(broker, name, **options) as fleet:
        fleet.wait()
        if fleet.problem:
            raise EdgeError(fleet.problem)
    tell_notices(options["memory"])
    say(f"Level with the fleet. Classes known: {len(Memory(options['memory']).classes)}.")
