"""URLs and the names of open corpora, fetched once into the user's cache.

pooch is not used, since it cannot resume. huggingface_hub resumes only in a private function, which
does not check that the file is still the same one.
"""

import hashlib
import os
import re
import zipfile
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, Progress
from hanyeong.files import user_cache
from hanyeong.tables.file import MAX_UNPACKED_BYTES

OPUS_URL = "https://object.pouta.csc.fi/OPUS-{name}/{version}/moses/en-ko.txt.zip"
TIMEOUT_SECONDS = 30
OPEN_CORPORA = {  # the name and version on OPUS, and the licence
    "opus:tatoeba": ("Tatoeba", "v2023-04-12", "CC BY 2.0 FR"),
    "opus:ted2020": ("TED2020", "v1", "CC BY-NC-ND 4.0"),
    "opus:wikimatrix": ("WikiMatrix", "v1", "CC BY-SA 4.0"),
    "opus:opensubtitles": ("OpenSubtitles", "v2018", "none stated"),
    "opus:nllb": ("NLLB", "v1", "ODC-By"),
}


def fetch(source: str, progress: Listener) -> Path:
    """The cached copy of `source`, downloaded now if there is none."""
    from http.client import HTTPException

    try:
        if source.lower() in OPEN_CORPORA:
            title, version, licence = OPEN_CORPORA[source.lower()]
            url, name = OPUS_URL.format(name=title, version=version), f"{title}-{version}.zip"
            terms = f"{title} {version}, from OPUS. Licence: {licence}."
        else:
            last = unquote(urlsplit(source).path).rpartition("/")[2]
            url, name = source, re.sub(r"[^\w.()-]", "_", last)[-80:].strip(".") or "download"
            terms = f"{name}: its licence is unknown. Check it before you pass on a model."
        progress(Notice("licence", terms))
        path = user_cache() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16] / name
        if not path.exists():
            _download(url, path, progress)
    except (OSError, ValueError, HTTPException) as error:
        raise CorpusError(
            f"{source} could not be downloaded ({error}). Check the address and the connection, "
            "and try again, or download it yourself and give the file."
        ) from None
    progress(Notice("download", f"{name} is kept in {path.parent}."))
    return path


def _download(url: str, path: Path, progress: Listener) -> None:
    from filelock import FileLock

    # What has arrived is kept for the next try as long as `version` says what it is a part of.
    part, version, lock = (path.with_name(name) for name in (".part", ".version", ".lock"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        try:
            if not path.exists():  # another process may have held the lock to download it
                _receive(url, part, version, f"Downloading {path.name}", progress)
                version.unlink(missing_ok=True)
                if path.suffix.lower() == ".zip" and not zipfile.is_zipfile(part):
                    raise ValueError("what arrived is not a whole zip file")
                part.replace(path)
        finally:
            if not version.exists():
                part.unlink(missing_ok=True)
            with suppress(OSError):  # on Windows, filelock removes it
                lock.unlink()


def _receive(url: str, part: Path, version: Path, task: str, progress: Listener) -> None:
    from urllib.request import Request, urlopen

    headers = {"User-Agent": "hanyeong"}
    # The last byte is asked for again, since a server refuses an empty range.
    start = part.stat().st_size - 1 if part.exists() and version.exists() else 0
    if start > 0:
        headers |= {"Range": f"bytes={start}-", "If-Range": version.read_text("utf-8")}
    request = Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers=headers)  # it may be Hangul
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, part.open("ab") as file:
        done = start if response.status == HTTPStatus.PARTIAL_CONTENT else 0
        file.truncate(done)
        version.unlink(missing_ok=True)
        if tag := response.headers["ETag"] or response.headers["Last-Modified"]:
            version.write_text(tag, "utf-8")
        size = done + int(length) if (length := response.headers["Content-Length"]) else 0
        while chunk := response.read(1 << 18):
            if not done and re.match(rb"\s*<(!doctype html|html)", chunk, re.IGNORECASE):
                raise ValueError("the address gives a web page, not a file")
            if max(size, done) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it is over {MAX_UNPACKED_BYTES // 10**9} GB")
            done += file.write(chunk)
            if done != size:
                progress(Progress(task, done, size or None, f"{done / 1e6:,.0f} MB"))
        file.flush()
        os.fsync(file.fileno())
    if done < size or not done:
        raise ValueError(f"the connection closed after {done:,} bytes")
    progress(Progress(task, done, done))
