"""Show an object to a camera, name it, and the device knows it from the next frame on."""

import os
from typing import TYPE_CHECKING, Any

from edge.errors import EdgeError

# Both libraries report usage by default, and read these switches once, when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Some webcams take minutes to open on Windows without this, which OpenCV must find as it loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

if TYPE_CHECKING:
    from edge.recogniser import Recogniser

__all__ = ["EdgeError", "Recogniser"]


def __getattr__(name: str) -> Any:
    """Import the recogniser on first use, so that `--help` loads no numerical library."""
    if name == "Recogniser":
        from edge.recogniser import Recogniser

        return Recogniser
    raise AttributeError(f"module 'edge' has no attribute {name!r}")
