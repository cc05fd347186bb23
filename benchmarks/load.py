"""The server under load: 32 clients, with and without batching, and then far too many clients.

    python benchmarks/load.py MODEL CORPUS_FILE

CORPUS_FILE is a TSV of Korean and English. Each request is one of its sentences, and a second line
such as {r17}, by which the answer is matched. The server without batching is the same command
with --batch-size 1. It is slow, so it gets fewer rounds of the same sentences.
The clients share the machine with the server, so they are bare keep-alive connections.
"""

import argparse
import asyncio
import contextlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from common import header, read_pairs, row

SENTENCES = 500


@contextlib.contextmanager
def serving(*arguments):
    """A real `hanyeong serve` on a free loopback port. Yields its process and the port."""
    line = [sys.executable, "-m", "hanyeong", "serve", *map(str, arguments), "--port=0"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            for said in process.stderr:
                print(said, end="", file=sys.stderr)
                if found := re.search(r"http://127\.0\.0\.1:(\d+)", said):
                    break
            else:
                sys.exit("The server did not start.")
            yield psutil.Process(process.pid), int(found[1])
        finally:
            process.terminate()
            print(process.stderr.read(), end="", file=sys.stderr)


@contextlib.asynccontextmanager
async def connection(port):
    """Yields `call(path, fields)`, which gives the status, the reply and the milliseconds."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def call(path, fields=None):
        body = json.dumps(fields).encode() if fields else b""
        head = (
            f"{'POST' if fields else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        started = time.perf_counter()
        writer.write(head.encode() + body)
        lines = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", lines)[1]))
        return int(lines.split()[1]), json.loads(reply), 1000 * (time.perf_counter() - started)

    with contextlib.closing(writer):
        yield call


def processor_seconds(process):
    return sum(process.cpu_times()[:2])


@dataclass
class Outcome:
    clients: int
    seconds: float = 0.0
    processor_seconds: float = 0.0  # the server's
    matched: int = 0
    statuses: Counter = field(default_factory=Counter)
    latencies: list = field(default_factory=list)  # of the requests that were translated
    refusals: list = field(default_factory=list)  # of those that got 429
    health: list = field(default_factory=list)
    memory: list = field(default_factory=list)  # MB, after each tenth of the requests

    @property
    def throughput(self):
        return self.statuses[200] / self.seconds


async def load(server, pairs, clients, requests):
    process, port = server
    async with connection(port) as call:
        model = (await call("/info"))[1]["models"][0]
    languages = {"source": model["source"], "target": model["target"]}
    sentences = [ko if model["source"] == "ko" else en for ko, en in pairs]
    outcome, numbers = Outcome(clients), iter(range(requests))

    async def client():
        async with connection(port) as call:
            for number in numbers:
                mark = f"{{r{number}}}"
                q = f"{sentences[number % len(sentences)]}\n{mark}"
                status, reply, milliseconds = await call("/translate", {"q": q, **languages})
                outcome.statuses[status] += 1
                if status == 200:
                    outcome.latencies.append(milliseconds)
                    outcome.matched += re.findall(r"\{r\d+\}", reply["translatedText"]) == [mark]
                elif status == 429:
                    outcome.refusals.append(milliseconds)
                    await asyncio.sleep(1)  # as its Retry-After asks
                if outcome.statuses.total() >= (len(outcome.memory) + 1) * requests / 10:
                    outcome.memory.append(process.memory_info().rss / 1e6)

    async def watch(done):
        async with connection(port) as call:
            while not done.done():
                status, _, milliseconds = await call("/health")
                assert status == 200
                outcome.health.append(milliseconds)
                await asyncio.wait([done], timeout=0.1)

    started, spent = time.perf_counter(), processor_seconds(process)
    everyone = asyncio.gather(*(client() for _ in range(clients)))
    await asyncio.gather(everyone, watch(everyone))
    outcome.seconds = time.perf_counter() - started
    outcome.processor_seconds = processor_seconds(process) - spent
    return outcome


def spread(milliseconds):
    ordered = sorted(milliseconds)
    if not ordered:
        return "none"
    return f"{statistics.median(ordered):,.0f} / {ordered[int(0.99 * len(ordered))]:,.0f}"


def report(outcomes):
    header(
        *("Server", "Clients", "Requests", "200", "Matched", "429", "5xx", "Translated/s"),
        *("Processor ms each", "Median / p99, ms", "Health, median / p99, ms"),
    )
    for name, found in outcomes.items():
        statuses = found.statuses
        failed = sum(count for status, count in statuses.items() if status >= 500)
        counts = (
            found.clients,
            statuses.total(),
            statuses[200],
            found.matched,
            statuses[429],
            failed,
        )
        cost = f"{1000 * found.processor_seconds / statuses[200]:.1f}"
        speed = f"{found.throughput:.1f}", cost, spread(found.latencies), spread(found.health)
        row(name, *(f"{count:,}" for count in counts), *speed)
    batched, single, overloaded = outcomes.values()
    print(f"\nBatching gives {batched.throughput / single.throughput:.2f} times the throughput.")
    print("Memory after each tenth of the requests, MB:", *(f"{mb:.0f}" for mb in batched.memory))
    print("A refusal under overload, median / p99, ms:", spread(overloaded.refusals))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--unbatched-requests", type=int, help="default: a fifth of --requests")
    parser.add_argument("--overload-clients", type=int, default=512)
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--engine", default="auto")
    options = parser.parse_args()
    arguments = options.model, f"--beam={options.beam}", f"--engine={options.engine}"
    fewer = options.unbatched_requests or max(options.requests // 5, 1)
    pairs = read_pairs(options.corpus)
    count = min(SENTENCES, fewer, len(pairs))
    pairs = pairs[:: len(pairs) // count][:count]
    clients, crowd = options.clients, options.overload_clients

    with serving(*arguments) as server:
        batched = asyncio.run(load(server, pairs, clients, options.requests))
        overloaded = asyncio.run(load(server, pairs, crowd, max(crowd, options.requests // 10)))
    with serving(*arguments, "--batch-size=1") as server:
        single = asyncio.run(load(server, pairs, clients, fewer))
    report({"Default": batched, "`--batch-size 1`": single, "Default, overloaded": overloaded})


if __name__ == "__main__":
    main()
