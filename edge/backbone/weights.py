"""A card's weights, from the model hub or from its cache on this machine."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import http_backoff
from safetensors.numpy import load_file
from tqdm import tqdm

from edge.backbone.cache import digest
from edge.backbone.cards import Card
from edge.errors import EdgeError

Weights = dict[str, np.ndarray]
FILE = "model.safetensors"
LONGEST_WAIT = 86_400  # seconds

log = logging.getLogger("edge")

# A huge timeout is how people say "for ever", but past 24 days the client's connect overflows.
# The client puts these settings above any argument, and timm's downloads read them too.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT)


class _Bar(tqdm):
    """The hub's own bar hides when standard error is a log, and a long download looks hung."""

    def __init__(self, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(**options | {"disable": False, "mininterval": 0.5})


def download(card: Card) -> Weights:
    return load_file(download_file(card))


def download_file(card: Card) -> Path:
    """Return the pinned file. A download shows its progress on standard error."""
    cached = try_to_load_from_cache(card.source, FILE, revision=card.revision)
    if isinstance(cached, str) and digest(Path(cached)) == card.sha256:
        return Path(cached)
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # it logs every retry
    try:
        if isinstance(cached, str):  # The client's own force_download would switch its retries off.
            Path(cached).resolve().unlink()
        path = _fetch(card)
    except Exception as error:  # the client lets through the errors of several libraries
        raise EdgeError(f"Cannot download {card.source}: {_explain(error)}") from error
    if digest(path) != card.sha256:
        raise EdgeError(f"The download of {card.source} does not match its checksum. Try again.")
    return path


def _fetch(card: Card) -> Path:
    url = hf_hub_url(card.source, FILE, revision=card.revision)
    fetch = partial(hf_hub_download, card.source, FILE, revision=card.revision, tqdm_class=_Bar)
    try:
        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return Path(fetch())
    except HfHubHTTPError as error:
        if not _busy(error):
            raise
    log.warning("The model hub is busy. Waiting for it.")
    # The download does not retry a 5xx on the file itself, so wait here for its first byte.
    patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
    http_backoff("GET", url, headers={"Range": "bytes=0-0"}, timeout=patience)
    return Path(fetch())


def _busy(error: HfHubHTTPError) -> bool:
    return error.response.status_code == 429 or error.response.is_server_error


def _explain(error: BaseException) -> str:
    """Give the cause and what to do about it."""
    while not isinstance(error, HfHubHTTPError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, ImportError) and "socks" in str(error):
        return "the proxy speaks SOCKS, which needs one more package. Run `pip install socksio`."
    if isinstance(error, HfHubHTTPError):
        cause = f"the hub answered {error.response.status_code} {error.response.reason_phrase}"
        if _busy(error):
            return f"{cause}, again and again. Try later."
    else:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return (
        f"{cause}. The first run needs the network, to reach huggingface.co: connect and try "
        "again, or give --backbone an exported file."
    )
