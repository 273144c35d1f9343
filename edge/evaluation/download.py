"""Fetch the official archives: resumed after a cut, and kept only if the checksum is right."""

import hashlib
import http.client
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from edge.errors import EdgeError
from edge.evaluation.progress import progress

MAX_BYTES = 16 * 2**30
"""The largest archive is about 6 GB."""
PATIENCE = 4
"""Tries in a row that may bring nothing new."""


@dataclass(frozen=True)
class Archive:
    site: str
    name: str
    md5: str


_TORONTO = "https://www.cs.toronto.edu/~kriz/"
_LISTS = "https://vlomonaco.github.io/core50/data/"
ARCHIVES = {
    "cifar10": [Archive(_TORONTO, "cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a")],
    "cifar100": [Archive(_TORONTO, "cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85")],
    "cub200": [
        Archive(
            "https://data.caltech.edu/records/65de6-vp158/files/",
            "CUB_200_2011.tgz",
            "97eceeb196236b17998738112f37df78",
        )
    ],
    "core50": [
        Archive(_LISTS, "batches_filelists.zip", "e3297508a8998ba0c99a83d6b36bde62"),
        Archive(_LISTS, "batches_filelists_NICv2.zip", "460f980a6c85b86b1ec8e7c6067bb7a3"),
        Archive(
            "http://bias.csr.unibo.it/maltoni/download/core50/",
            "core50_128x128.zip",
            "745f3373fed08d69343f1058ee559e13",
        ),
    ],
}


def download(archive: Archive, folder: Path, mirror: str | None = None) -> None:
    """Make sure that `folder` holds the archive. `mirror` replaces the official site."""
    url = f"{(mirror or archive.site).rstrip('/')}/{archive.name}"
    if not url.startswith(("http://", "https://")):
        raise EdgeError(f"Expected a mirror that starts with http:// or https://, not {mirror!r}.")
    if folder.is_file():
        raise EdgeError(f"{folder} is a file. Give --download a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    whole, part = folder / archive.name, folder / f"{archive.name}.part"
    with FileLock(folder / ".download.lock"):
        if whole.exists():
            if _md5(whole) != archive.md5:
                raise EdgeError(
                    f"{whole} has the wrong checksum. If it was cut short, rename it to "
                    f"{part.name} and the download resumes. Otherwise delete it."
                )
            return
        part.touch()
        _fetch(url, part)
        if (found := _md5(part)) != archive.md5:
            part.unlink()
            raise EdgeError(
                f"{url} has the checksum {found}, not {archive.md5}, so it was thrown away. "
                "Try again, or name another source with --mirror."
            )
        part.replace(whole)


def _fetch(url: str, part: Path) -> None:
    furthest, failures = part.stat().st_size, 0
    while True:
        try:
            return _resume(url, part)
        except urllib.error.HTTPError as error:
            if error.code == 416:  # Nothing lies past what is here.
                return
            problem, hopeless = str(error), error.code < 500
        except (OSError, ValueError, http.client.HTTPException) as error:
            problem, hopeless = str(getattr(error, "reason", error)), False
        size = part.stat().st_size
        furthest, failures = max(furthest, size), 0 if size > furthest else failures + 1
        if hopeless or failures >= PATIENCE:
            raise EdgeError(
                f"Cannot download {url}: {problem}. Run the command again to resume, or name "
                "another source with --mirror."
            )
        time.sleep(failures / 2)


def _resume(url: str, part: Path) -> None:
    done = part.stat().st_size
    headers = {"User-Agent": "edge-learn"} | ({"Range": f"bytes={done}-"} if done else {})
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=30) as reply:
        if reply.status != 206:  # The server ignored the range.
            done = 0
        total = None if reply.length is None else done + reply.length
        with part.open("ab" if done else "wb") as file:
            with progress(part.stem, total, "B", done) as bar:
                while block := reply.read1(2**20):
                    file.write(block)
                    bar.update(len(block))
                    if max(total or 0, file.tell()) > MAX_BYTES:
                        raise EdgeError(f"{url} is over 16 GB, so is not the official archive.")
            if total is not None and file.tell() < total:
                raise ConnectionError("the connection was cut")


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
