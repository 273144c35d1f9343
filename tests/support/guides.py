"""Follows a page of docs/guides in the current folder, as its reader would."""

import configparser
import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from edge.cli import main

ROOT = Path(__file__).parents[2]


class Reader:
    """`swaps` puts the test's own camera and broker in place of those that a page names."""

    def __init__(self, stack):
        self.stack, self.swaps, self.printed, self.device = stack, {}, {}, None
        self._port, self._names = None, {}

    def follow(self, page):
        """Run each block. One whose paragraph names a file of its language is saved there."""
        text = (ROOT / "docs" / "guides" / page).read_text("utf-8")
        for theirs, ours in self.swaps.items():
            assert theirs in text
            text = text.replace(theirs, ours)
        assert ".lan" not in text
        for paragraph, language, code in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", text):
            ending = {"python": "py", "toml": "toml"}.get(language)
            if files := re.findall(rf"`(\w+\.{ending})`", paragraph):
                Path(files[-1]).write_text(code)
            elif language == "python":
                with contextlib.redirect_stdout(io.StringIO()) as out:
                    exec(code, self._names)
                self.printed[code] = out.getvalue()
            elif language == "ini":
                self._start_unit(code)
            else:
                assert language == "sh"
                for line in code.replace("\\\n", "").splitlines():
                    self.printed[line] = self._run(line)

    def output(self, words):
        """Return what the one command or block with these words printed."""
        (printed,) = [printed for code, printed in self.printed.items() if words in code]
        return printed

    def _run(self, line):
        program, *words = shlex.split(line, comments=True)
        if program == "sudo":
            return ""
        if program == "edge-learn" and words[0].startswith("-"):
            return self._start([*words, "--no-browser"], {})
        if program == "edge-learn":
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            return result.stdout
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
        if program == "curl":
            assert self._port and "localhost:8340" in line
            line = line.replace("localhost:8340", f"--noproxy '*' --fail 127.0.0.1:{self._port}")
        token = {"TOKEN": Path("edge-learn/token").read_text().strip()} if "$TOKEN" in line else {}
        return subprocess.check_output(
            line, shell=True, env=os.environ | token, stdin=subprocess.DEVNULL, encoding="utf-8"
        )

    def _start_unit(self, settings):
        """Do as systemd would, with the state folder here and the tests' own cache."""
        text = (ROOT / "deploy" / "edge-learn.service").read_text().replace("%S", str(Path.cwd()))
        unit = configparser.ConfigParser(strict=False, interpolation=None)
        unit.read_string(text)
        Path(unit["Service"]["StateDirectory"]).mkdir()
        lines = re.findall(r"(?m)^Environment=([^%\n]*)$", text) + settings.splitlines()
        variables = dict(line.split("=", 1) for line in lines)
        self._start(shlex.split(unit["Service"]["ExecStart"])[1:], variables)

    def _start(self, words, variables):
        """Leave the live program running until the test ends, with `device` as its client."""
        process = subprocess.Popen(
            [sys.executable, "-m", "edge", *words, "--port", "0"],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.stack.callback(_stop, process)
        link = httpx.URL((printed := process.stdout.readline()).split()[-1])
        self._port, address = link.port, f"http://127.0.0.1:{link.port}"
        client = httpx.Client(base_url=address, params=link.params, trust_env=False, timeout=60)
        self.device = self.stack.enter_context(client)
        return printed


def _stop(process):
    with process:
        process.terminate()
    assert process.returncode == 0
