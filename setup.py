"""Says why another Python will not do, before pip's resolver fails at length."""

import sys

from setuptools import setup

if sys.version_info[:2] != (3, 14):
    sys.exit(
        "\nedge-learn needs Python 3.14, and this is {}.{}. ONNX Runtime, which runs its networks, "
        "has no build for a newer one.\n"
        "Get 3.14 with `uv python install 3.14` or from python.org, then make the environment "
        "with `python3.14 -m venv --clear .venv`.\n".format(*sys.version_info[:2])
    )

setup()
