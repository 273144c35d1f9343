"""How every command speaks, fails and stops."""

import io
import logging
import signal
import sys
import threading
import unicodedata
from typing import Any

import click

from edge.errors import EdgeError

log = logging.getLogger("edge")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds the program as Ctrl-C does."""


class Program(click.Group):
    """Turns what a user can cause into one line on standard error and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        log.addHandler(_TO_STDERR)
        log.setLevel(logging.INFO)
        before = signal.signal(signal.SIGTERM, _terminate)
        hook, sys.unraisablehook = sys.unraisablehook, _stop_again
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            ctx.exit(128 + _signal_of(stop))
        except BrokenPipeError:
            raise  # click ends quietly
        except EdgeError as error:
            raise click.ClickException(one_line(str(error))) from None
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(one_line(f"{where}{error.strerror or error}.")) from None
        finally:
            signal.signal(signal.SIGTERM, before)
            sys.unraisablehook = hook
            log.removeHandler(_TO_STDERR)


def say(text: str, *, err: bool = False) -> None:
    click.echo(one_line(text), err=err)


def one_line(text: str) -> str:
    """Spell out control characters, so that a file's name cannot steer the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _terminate(*_: object) -> None:
    raise Terminated


def _signal_of(stop: KeyboardInterrupt) -> int:
    return signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT


def _stop_again(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in a finaliser, so send it again once that has returned."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(0.02, signal.raise_signal, [_signal_of(lost.exc_value)]).start()
    else:
        sys.__unraisablehook__(lost)


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        click.echo(text if record.exc_info else one_line(text), err=True)


_TO_STDERR = _ToStderr()
