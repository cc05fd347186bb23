"""Real processes under torchrun, on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from helpers import TINY, flags, last_checkpoint, messages

import hanyeong

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the ranks in /proc")
SETTINGS = TINY | {"dropout": 0.1, "patience": 0}


def torchrun(corpus, folder, steps, settings, *, hosts=1):
    """Start two ranks, from one launcher or from two."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--master-addr=127.0.0.1"]
    launcher += [f"--master-port={port}", f"--nnodes={hosts}", f"--nproc-per-node={2 // hosts}"]
    train = ["-m", "hanyeong", "train", str(corpus), "-o", str(folder), f"--steps={steps}"]
    train += ["--save-every=5", "--device=cpu", *flags(settings)]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    return [
        subprocess.Popen(
            [*launcher, f"--node-rank={host}", *train],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        for host in range(hosts)
    ]


def finish(launchers):
    output = "".join(launcher.communicate(timeout=200)[0].decode() for launcher in launchers)
    assert [launcher.returncode for launcher in launchers] == [0] * len(launchers), output
    return output


def assert_same_within_rounding(folder, corpus, steps, settings):
    alone = hanyeong.train(corpus, folder.with_name("alone"), steps=steps, settings=settings)
    (ours, state), (theirs, other) = last_checkpoint(folder), last_checkpoint(alone.folder)
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-4)
    assert (state["step"], state["tokens"]) == (steps, other["tokens"])


def test_two_hosts_match_one_process_when_an_epoch_has_five_parts(corpus, tmp_path):
    settings = SETTINGS | {"batch_unit": "sentences", "batch_size": 6}  # 14 pairs, 3 in a part
    output = finish(torchrun(corpus, tmp_path / "m", 12, settings, hosts=2))
    assert output.count("Next: ") == 1
    assert last_checkpoint(tmp_path / "m")[1]["epochs"] == 4
    assert_same_within_rounding(tmp_path / "m", corpus, 12, settings)


def test_a_run_of_one_batch_goes_on_with_two_ranks_and_then_with_one(corpus, tmp_path):
    settings = SETTINGS | {"batch_size": 5000, "batch_parts": 1, "dropout": 0.0}
    for name in ("m", "alone"):
        hanyeong.train(corpus, tmp_path / name, steps=3, settings=settings)
    assert "Resuming from step 3" in finish(torchrun(corpus, tmp_path / "m", 6, settings))
    hanyeong.train(corpus, tmp_path / "alone", steps=6, settings=settings)

    events = []
    hanyeong.train(corpus, tmp_path / "m", steps=9, settings=settings, progress=events.append)
    assert messages(events, "resume") == ["Resuming from step 6."]
    assert_same_within_rounding(tmp_path / "m", corpus, 9, settings)


def test_two_ranks_resume_after_one_is_killed(corpus, tmp_path):
    folder = tmp_path / "m"
    (launcher,) = torchrun(corpus, folder, 40, SETTINGS)
    deadline = time.monotonic() + 120
    while not any(folder.glob("checkpoints/step-*")):
        assert launcher.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    os.kill(int(children[-1]), signal.SIGKILL)
    launcher.communicate(timeout=100)
    assert launcher.returncode != 0

    output = finish(torchrun(corpus, folder, 40, SETTINGS))
    assert 5 <= int(re.search(r"Resuming from step (\d+)", output)[1]) < 40
    assert_same_within_rounding(folder, corpus, 40, SETTINGS)
