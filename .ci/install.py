"""Installs hanyeong as a user would, outside the checkout, and uses it.

constraints.txt is not applied, so a dependency's new release that breaks us fails here. One new
environment takes the install without torch, and is then completed from the wheel.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIXTURE = ROOT / "tests/fixtures/format-1"
SENTENCE = "비가 와요."


def run(*command, status=0, cwd=None):
    print("+", *(str(word).partition("\n")[0] for word in command), flush=True)
    done = subprocess.run(command, cwd=cwd or WORK, capture_output=True, encoding="utf-8")
    if done.returncode != status:
        sys.exit(f"Exit status {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")
    return (done.stderr if status else done.stdout).strip()


def translate_and_serve(model):
    expected = run(BIN / "hanyeong", "translate", model, SENTENCE)
    command = [BIN / "hanyeong", "serve", model, "--port=0"]
    with subprocess.Popen(command, cwd=WORK, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            for line in server.stderr:
                print(line, end="", flush=True)
                if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                    break
            else:
                sys.exit("The server did not start.")
            body = json.dumps({"q": SENTENCE, "source": "ko", "target": "en"}).encode()
            headers = {"Content-Type": "application/json"}
            request = urllib.request.Request(f"{address[0]}/translate", body, headers)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(request, timeout=60) as reply:
                assert json.load(reply)["translatedText"].strip() == expected
        finally:
            server.terminate()
    return expected


def without_torch():
    run(BIN / "pip", "install", "--no-compile", ROOT / "translate-only")
    assert "No module named 'torch'" in run(BIN / "python", "-c", "import torch", status=1)
    shutil.copytree(FIXTURE / "model", WORK / "old")
    assert translate_and_serve("old")
    assert "rain" in translate_and_serve("ko-en")
    refusal = run(BIN / "hanyeong", "train", FIXTURE / "pairs.tsv", "-o", "new", status=2)
    assert "torch" in refusal and "pip install" in refusal, refusal


def complete():
    run(BIN / "pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
    [wheel] = (WORK / "dist").iterdir()
    run(BIN / "pip", "uninstall", "--yes", "hanyeong")
    # torch is the one pin: its newest release may bring gigabytes of CUDA libraries.
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").split()
    [torch] = [pin for pin in pins if pin.startswith("torch==")]
    run(BIN / "pip", "install", "--no-compile", wheel, torch)
    assert "화장실" in run(BIN / "hanyeong", "translate", "en-ko", "Where is the bathroom?")
    pairs = (FIXTURE / "pairs.tsv").read_text(encoding="utf-8").splitlines()
    held_out = "".join(pair.replace("\t", " 네\t") + " Yes\n" for pair in pairs)
    (WORK / "held-out.tsv").write_text(held_out, encoding="utf-8")
    options = ["--valid=held-out.tsv", "--test=held-out.tsv", "--steps=100"]
    options += [f"--set={each}" for each in ("width=64", "min_frequency=1", "max_length=30")]
    run(BIN / "hanyeong", "train", FIXTURE / "pairs.tsv", "-o", "new", *options)
    assert translate_and_serve("new") == "It is raining."

    run(BIN / "hanyeong", "export", "new", "-o", "export", "--format=ctranslate2")
    readme = (WORK / "export/README.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", readme, re.S)
    # Upgrading gives the versions that the README's reader would get.
    packages = re.search(r"pip install (.*)", readme)[1].replace('"', "").split()
    run(BIN / "pip", "install", "--no-compile", "--upgrade", *packages)
    assert run(BIN / "python", "-c", example, cwd=WORK / "export")


with tempfile.TemporaryDirectory() as scratch:
    WORK = Path(scratch)
    BIN = WORK / "venv/bin"
    venv.create(BIN.parent, with_pip=True)
    without_torch()
    complete()
    print("Both installs work.")
