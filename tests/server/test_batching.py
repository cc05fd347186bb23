import asyncio
import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

import pytest

from hanyeong import Translator
from hanyeong.server import limits
from hanyeong.server.batching import SHORT_CHARACTERS, Queue, SharedEngine, _Lane
from hanyeong.server.refusals import Refusal
from hanyeong.server.service import Model
from hanyeong.store.folder import ModelFolder
from hanyeong.translation.engines import TOKENS_EACH
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Hypothesis

LONG = SHORT_CHARACTERS + 1


class Copier:
    """An engine that gives each source back. Its first batch lasts until it is released."""

    name = "copier"

    def __init__(self, workers=1):
        self.workers, self.batches, self.release = workers, [], threading.Event()

    def search(self, sources, limits, beam, penalty):
        self.batches.append(list(sources))
        if len(self.batches) == 1:
            assert self.release.wait(60)
        if [0] in sources:
            raise MemoryError
        return [[Hypothesis(source, -1.0, True)] for source in sources]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture
def turns(monkeypatch):
    """Every turn that has been handed in."""
    turns, submit = [], _Lane.submit

    def recorded(lane, turn):
        future = submit(lane, turn)
        turns.append(turn)
        return future

    monkeypatch.setattr(_Lane, "submit", recorded)
    return turns


def search(shared, *batches, beam=4):
    found = [shared.search(batch, [9] * len(batch), beam, 1.0) for batch in batches]
    return [best.tokens for each in found for [best] in each]


def arriving(requests, turns, characters=1, **options):
    """The results of requests that arrive in order while the engine is busy, and its batches."""
    engine = Copier()
    shared, queue = SharedEngine(engine, DecodeOptions(**options)), Queue(100, 100)

    async def main():
        tasks = []
        for request in (lambda shared: search(shared, [[9]]), *requests):
            tasks.append(asyncio.create_task(queue.run(partial(request, shared), characters)))
            await asyncio.to_thread(wait_until, lambda: engine.batches and len(turns) == len(tasks))
        engine.release.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(main())[1:], engine.batches[1:]


def asking(*batches, beam=4):
    return lambda shared: search(shared, *batches, beam=beam)


def test_waiting_sentences_share_a_batch_if_their_beams_are_alike(turns):
    requests = [asking([[1], [2, 2]]), asking([[3]], beam=6), asking([[4]]), asking([[5]], beam=6)]
    found, batches = arriving(requests, turns)
    assert found == [[[1], [2, 2]], [[3]], [[4]], [[5]]]
    assert batches == [[[2, 2], [1], [4]], [[3], [5]]]


@pytest.mark.parametrize(
    ("batch_size", "length", "beam", "sizes"),
    [(1, 1, 4, [1] * 3), (2, 1, 4, [2, 1]), (4, 2 * TOKENS_EACH, 4, [2, 1]), (8, 1, 16, [2, 1])],
)
def test_a_batch_is_bounded(turns, batch_size, length, beam, sizes):
    _, batches = arriving([asking([[1] * length], beam=beam)] * 3, turns, batch_size=batch_size)
    assert list(map(len, batches)) == sizes


def test_a_long_request_lets_the_next_one_in_after_a_batch(turns):
    requests = [asking([[1]], [[2]], [[3]]), asking([[4]])]
    found, batches = arriving(requests, turns, LONG, batch_size=1)
    assert found == [[[1], [2], [3]], [[4]]]
    assert batches == [[[1]], [[4]], [[2]], [[3]]]


def test_the_engine_goes_on_after_a_failure(turns):
    (failed, next_one), _ = arriving([asking([[0]]), asking([[1]])], turns, batch_size=1)
    assert (type(failed), next_one) == (MemoryError, [[1]])


def test_a_lone_request_is_spread_over_the_workers():
    engine, sources = Copier(workers=2), [[n] for n in range(1, 9)]
    with ThreadPoolExecutor() as pool:
        found = pool.submit(search, SharedEngine(engine, DecodeOptions()), sources)
        wait_until(lambda: len(engine.batches) == 2)  # while the first is still held
        engine.release.set()
    assert found.result() == sources


@pytest.fixture
def held(trained, start):
    """A server whose engine is in the first batch of a long request, and that request."""
    engine, options = Copier(), DecodeOptions(batch_size=2)
    model = Model("held", Translator(ModelFolder.read(trained), SharedEngine(engine, options)))
    server = start({"ko-en": model}, options=options)
    q = "\n".join(f"비가 와요 {chr(ord('가') + n)}." for n in range(100))
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", "/translate", json.dumps({"q": q, "source": "ko", "target": "en"}))
    wait_until(lambda: engine.batches)
    yield server, engine, connection
    engine.release.set()
    connection.close()


def test_a_short_request_does_not_wait_for_a_long_one(held):
    server, engine, long = held
    assert server.translate("내일 만나자.").ok
    engine.release.set()
    assert json.load(long.getresponse())["translatedText"].count("\n") == 99


def test_the_work_of_a_client_that_has_left_is_dropped(turns, held, caplog):
    _, engine, long = held
    long.close()
    wait_until(lambda: turns and turns[0].caller.has_left)
    engine.release.set()
    wait_until(lambda: len(turns) == 2 and turns[1].future.done())
    assert len(engine.batches) == 1 and turns[1].future.exception()
    assert not caplog.records


@pytest.mark.parametrize(("capacity", "length"), [(2, 1), (100, limits.WAITING_CHARACTERS // 2)])
def test_a_full_queue_refuses_until_there_is_room(capacity, length):
    async def main():
        queue = Queue(capacity, 1)
        runs = (queue.run(lambda: "done", length) for _ in range(3))
        return *await asyncio.gather(*runs, return_exceptions=True), await queue.run(str, length)

    first, second, refused, later = asyncio.run(main())
    assert (first, second, later) == ("done", "done", "")
    assert isinstance(refused, Refusal) and refused.code == "busy"


def test_an_overloaded_server_refuses_at_once_and_stays_healthy(start, echoes, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_REQUESTS", 2)
    echo, release = echoes["ko-en"].translator, threading.Event()
    translate = echo.translate
    echo.translate = lambda *texts, **options: release.wait(60) and translate(*texts, **options)
    server = start(echoes)
    with ThreadPoolExecutor(3) as pool:
        asked = {pool.submit(server.translate, text): text for text in "가나다"}
        refused = next(as_completed(asked))
        health = server.get("/health")
        release.set()
    assert (refused.result().status_code, refused.result().headers["Retry-After"]) == (429, "1")
    assert refused.result().json()["code"] == "busy" and health.json() == {"status": "ok"}
    del asked[refused]
    assert all(f.result().json()["translatedText"] == f"any: {text}" for f, text in asked.items())
