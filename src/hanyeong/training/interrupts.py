"""Ctrl-C and SIGTERM wait for the end of a step, so that the run can be saved first."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Gives a list that receives signals. On leaving, the first of them takes its usual course."""
    received: list[int] = []
    mine = threading.current_thread() is threading.main_thread()  # only it may handle signals
    before = {
        number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if mine
    }
    before = {n: handler for n, handler in before.items() if handler not in (None, signal.SIG_IGN)}
    for number in before:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # the caller's own handler returned, but the run is over
