"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from edge.cli.terminal import log
from edge.errors import EdgeError

if TYPE_CHECKING:
    from edge import Recogniser

Command = TypeVar("Command", bound=Callable[..., Any])


class _Setting(click.Option):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        # An option typed before the command's name arrives as a default, and must still win.
        if self.name in (ctx.default_map or {}):
            return None
        return (super().resolve_envvar_value(ctx) or "").strip() or None

    def get_error_hint(self, ctx: click.Context | None) -> str:
        source = ctx and ctx.get_parameter_source(str(self.name))
        from_variable = source is click.core.ParameterSource.ENVIRONMENT
        return str(self.envvar) if from_variable else super().get_error_hint(ctx)


def setting(flag: str, **attributes: Any) -> Callable[[Command], Command]:
    """Return an option that the environment can give too: `--no-browser`, EDGE_LEARN_NO_BROWSER."""
    variable = f"EDGE_LEARN_{flag.removeprefix('--').replace('-', '_').upper()}"
    return click.option(flag, cls=_Setting, envvar=variable, **attributes)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


memory_option = setting(
    "--memory",
    type=click.Path(path_type=Path),
    help="The memory file.  [default: in your data folder]",
)
caution_option = setting(
    "--caution",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help='0 answers more often; 1 says "unknown" more often.',
)
setup_options = together(
    memory_option,
    setting("--backbone", metavar="NAME|FILE", help="The backbone of a new memory."),
    setting("--learner", metavar="NAME", help="The learner of a new memory."),
    setting(
        "--width",
        type=click.IntRange(min=0),
        metavar="N",
        help="Lift the features of a new memory through N random units.",
    ),
)
recogniser_options = together(
    setup_options,
    setting(
        "--provider",
        type=click.Choice(["auto", "tensorrt", "cuda", "cpu"], case_sensitive=False),
        default="auto",
        show_default=True,
        help="What runs the backbone. auto tries the others in this order.",
    ),
)
"""The options that `load_recogniser` takes."""


def load_recogniser(**options: Any) -> Recogniser:
    from edge.recogniser import Recogniser

    recogniser = Recogniser(**options)
    log.info("Running %s.", recogniser.describe())
    return recogniser


def output_path(path: Path) -> Path:
    """Check, before the work is done, a file that a command will write."""
    from edge.memory.file import is_memory

    path = path.expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise EdgeError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    if is_memory(path):
        raise EdgeError(f"{path} is a memory, which writing there would destroy. Choose another.")
    return path
