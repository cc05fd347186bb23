import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from hanyeong.server import limits
from hanyeong.server.batching import Batcher
from hanyeong.server.refusals import Refusal


class Upper:
    def __init__(self):
        self.batches = []

    def __call__(self, texts):
        self.batches.append(texts)
        if "bad" in texts:
            raise ValueError("bad")
        return [text.upper() for text in texts]


def answers(requests, batch_size=64, depth=100, cancel=()):
    """What each (task, texts) gets, if all arrive while the thread is busy with something else."""

    async def main():
        batcher, busy, release = Batcher(batch_size, depth), threading.Event(), threading.Event()

        def block(texts):
            busy.set()
            release.wait()
            return texts

        first = asyncio.create_task(batcher.run(block, ["first"]))
        await asyncio.to_thread(busy.wait)
        waiting = [asyncio.create_task(batcher.run(*request)) for request in requests]
        await asyncio.sleep(0)
        for index in cancel:
            waiting[index].cancel()
        await asyncio.sleep(0)
        release.set()
        found = await asyncio.gather(first, *waiting, return_exceptions=True)
        assert await batcher.run(list, ["still works"]) == ["still works"]
        return found[1:]

    return asyncio.run(main())


def test_waiting_requests_share_a_batch_only_with_their_like():
    one, two = Upper(), Upper()
    found = answers([(one, ["a", "b"]), (two, ["c"]), (one, ["d"]), (two, ["e"])])
    assert found == [["A", "B"], ["C"], ["D"], ["E"]]
    assert (one.batches, two.batches) == ([["a", "b", "d"]], [["c", "e"]])


@pytest.mark.parametrize(
    ("batch_size", "length", "sizes"),
    [(1, 1, [1] * 5), (2, 1, [2, 2, 1]), (64, limits.CHARACTERS // 3, [3, 2])],
)
def test_a_batch_is_bounded(batch_size, length, sizes):
    task = Upper()
    answers([(task, ["a" * length])] * 5, batch_size)
    assert list(map(len, task.batches)) == sizes


def test_one_bad_request_fails_alone():
    task = Upper()
    before, bad, after = answers([(task, ["a"]), (task, ["b", "bad"]), (task, ["c"])])
    assert (before, type(bad), after) == (["A"], ValueError, ["C"])


def test_a_cancelled_request_is_passed_over():
    task = Upper()
    assert answers([(task, ["a"]), (task, ["b"])], cancel=[0])[1] == ["B"]
    assert task.batches == [["b"]]


@pytest.mark.parametrize(("depth", "length"), [(2, 1), (100, limits.WAITING_CHARACTERS // 2)])
def test_a_full_queue_refuses(depth, length):
    *taken, refused = answers([(Upper(), ["a" * length])] * 3, depth=depth)
    assert taken == [["A" * length]] * 2
    assert isinstance(refused, Refusal) and refused.code == "busy"


def test_an_overloaded_server_refuses_at_once_and_stays_healthy(start, echoes, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_REQUESTS", 2)
    echo, busy, release = echoes["ko-en"].translator, threading.Event(), threading.Event()
    translate = echo.translate

    def held(*arguments, **options):
        busy.set()
        release.wait(60)
        return translate(*arguments, **options)

    echo.translate = held
    server = start(echoes)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(server.translate, "첫째")
        busy.wait(60)
        rest = {pool.submit(server.translate, text): text for text in "가나다"}
        refused = next(as_completed(rest))
        health = server.get("/health")
        release.set()
    assert (refused.result().status_code, refused.result().headers["Retry-After"]) == (429, "1")
    assert refused.result().json()["code"] == "busy"
    assert health.json() == {"status": "ok"} and first.result().ok
    del rest[refused]
    assert all(f.result().json()["translatedText"] == f"any: {text}" for f, text in rest.items())
    assert [len(call["texts"]) for call in echo.calls] == [1, 2]
