"""Says why another Python will not do, before the installer's resolver fails at length."""

import sys

from setuptools import setup

if sys.version_info[:2] != (3, 14):
    sys.exit(
        "\nedge-learn needs Python 3.14, and this is {}.{}. It is written for 3.14, and ONNX "
        "Runtime, which runs its networks, has no build for 3.15.\n"
        "Get 3.14 with `uv python install 3.14` or from python.org, then make the environment "
        "with `python3.14 -m venv --clear .venv`.\n".format(*sys.version_info[:2])
    )

setup(version="0.3.0")
