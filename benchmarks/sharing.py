"""How the server shares a model: a short request beside long ones, and clients that leave.

    python benchmarks/sharing.py MODEL CORPORA

A short request is a sentence of everyday/test.tsv. A long one has 10,000 characters of
technical/test.tsv, less a part of a line. The clients share the machine with the server.
"""

import argparse
import asyncio
import contextlib
import statistics
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from common import header, read_pairs, row
from load import connection, processor_seconds, serving

LONG_CHARACTERS, LONG_CLIENTS, LEAVING_CLIENTS = 10_000, 4, 6
PAUSE_SECONDS = 0.05
PATIENCE = 0.25  # of the time that a long request takes alone


async def measure(process, port, corpora, requests):
    async with connection(port) as call:
        model = (await call("/info"))[1]["models"][0]
    languages = {"source": model["source"], "target": model["target"]}
    short, lines = (
        [ko if model["source"] == "ko" else en for ko, en in read_pairs(corpora / name)]
        for name in ("everyday/test.tsv", "technical/test.tsv")
    )
    count = bisect_right(list(accumulate(len(line) + 1 for line in lines)), LONG_CHARACTERS)
    long = "\n".join(lines[:count])

    async def ask(q):
        async with connection(port) as call:
            status, _, milliseconds = await call("/translate", {"q": q, **languages})
        assert status == 200
        return milliseconds

    async def ask_short():
        times = []
        for q in short[:: len(short) // requests][:requests]:
            await asyncio.sleep(PAUSE_SECONDS)
            times.append(await ask(q))
        return statistics.median(times), max(times)

    async def keep_asking():
        while True:
            await ask(long)

    async def leave(seconds):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(ask(long), seconds)

    async def cost(*clients):
        """What the server spends on the clients, until it is idle again."""
        start, last = processor_seconds(process), 0
        await asyncio.gather(*clients)
        while (now := processor_seconds(process)) > last + 0.02:
            last = now
            await asyncio.sleep(1)
        return now - start

    alone = asyncio.create_task(ask(long))
    one = await cost(alone)
    patience = PATIENCE * alone.result() / 1000
    left = await cost(*(leave(patience) for _ in range(LEAVING_CLIENTS)))
    idle = await ask_short()
    crowd = asyncio.gather(*(keep_asking() for _ in range(LONG_CLIENTS)))
    await asyncio.sleep(patience)
    busy = await ask_short()
    crowd.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await crowd

    header("A short request", "Median, ms", "Slowest, ms")
    row("On an idle server", *(f"{ms:,.0f}" for ms in idle))
    row(f"Beside {LONG_CLIENTS} long ones", *(f"{ms:,.0f}" for ms in busy))
    print(f"\nAt the median it takes {busy[0] / idle[0]:.1f} times as long.")
    print(f"A long request costs {one:.1f} s of processor time.")
    print(f"{LEAVING_CLIENTS} whose clients leave after {patience:.1f} s cost {left:.1f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--requests", type=int, default=50, help="short ones, in each state")
    options = parser.parse_args()
    with serving(options.model) as (process, port):
        asyncio.run(measure(process, port, options.corpora, options.requests))


if __name__ == "__main__":
    main()
