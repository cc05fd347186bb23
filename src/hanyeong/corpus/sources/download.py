"""URLs and the names of open corpora, fetched once into the user's cache."""

import hashlib
import http.client
import re
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path
from typing import IO, NamedTuple

from hanyeong.corpus import limits
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, Progress
from hanyeong.files import replacing, user_cache

OPUS_URL = "https://object.pouta.csc.fi/OPUS-{name}/{version}/moses/en-ko.txt.zip"
TIMEOUT_SECONDS = 30


class OpenCorpus(NamedTuple):
    name: str
    version: str
    licence: str


OPEN_CORPORA = {
    "opus:tatoeba": OpenCorpus("Tatoeba", "v2023-04-12", "CC BY 2.0 FR"),
    "opus:ted2020": OpenCorpus("TED2020", "v1", "CC BY-NC-ND 4.0"),
    "opus:wikimatrix": OpenCorpus("WikiMatrix", "v1", "CC BY-SA 4.0"),
    "opus:opensubtitles": OpenCorpus("OpenSubtitles", "v2018", "none stated"),
    "opus:nllb": OpenCorpus("NLLB", "v1", "ODC-By"),
}


def open_corpus(source: str) -> OpenCorpus | None:
    """The open corpus that `source` names, or None if it is a URL."""
    if source.lower().startswith("opus:") and source.lower() not in OPEN_CORPORA:
        raise CorpusError(f"{source} is not known. Give a URL, or {', '.join(OPEN_CORPORA)}.")
    return OPEN_CORPORA.get(source.lower())


def fetch(source: str, progress: Listener) -> Path:
    """The cached copy of `source`, downloaded now if there is none."""
    try:
        if corpus := open_corpus(source):
            url = OPUS_URL.format(name=corpus.name, version=corpus.version)
            name = f"{corpus.name}-{corpus.version}.zip"
            terms = f"{corpus.name} {corpus.version}, from OPUS. Licence: {corpus.licence}."
        else:
            url, name = source, _file_name(source)
            terms = f"{name}: its licence is unknown. Check it before you pass on a model."
        progress(Notice("licence", terms))
        path = user_cache() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16] / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                _download(url, name, file, progress)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise CorpusError(
            f"{source} could not be downloaded ({error}). Check the address and the connection, "
            "or download it yourself and give the file."
        ) from None
    progress(Notice("download", f"{name} is kept in {path.parent}."))
    return path


def _file_name(url: str) -> str:
    last = urllib.parse.unquote(urllib.parse.urlsplit(url).path).rpartition("/")[2]
    return re.sub(r"[^\w.()-]", "_", last)[-80:].strip(".") or "download"


def _download(url: str, name: str, file: IO[bytes], progress: Listener) -> None:
    task = f"Downloading {name}"
    address = urllib.parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]")  # it may hold Hangul
    request = urllib.request.Request(address, headers={"User-Agent": "hanyeong"})
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        size = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(1 << 18):
            if file.tell() == 0 and re.match(rb"\s*<(!doctype html|html)", chunk, re.IGNORECASE):
                raise ValueError("the address gives a web page, not a file")
            if max(size, file.tell()) > limits.MAX_UNPACKED_BYTES:
                raise ValueError(f"it is over {limits.MAX_UNPACKED_BYTES // 10**9} GB")
            file.write(chunk)
            if file.tell() != size:
                progress(Progress(task, file.tell(), size or None, f"{file.tell() / 1e6:,.0f} MB"))
    received = file.tell()
    if received < size or not received:
        raise ValueError(f"the connection closed after {received:,} bytes")
    if name.lower().endswith(".zip") and not zipfile.is_zipfile(file):
        raise ValueError("what arrived is not a whole zip file")
    progress(Progress(task, received, received))
