"""The training loop: take a batch and learn from it, until the budget is spent."""

from hanyeong.training.batches import batches
from hanyeong.training.cluster import Cluster
from hanyeong.training.interrupts import deferred_signals
from hanyeong.training.learner import Learner
from hanyeong.training.schedule import learning_rate
from hanyeong.training.state import State
from hanyeong.training.supervisor import Supervisor
from hanyeong.training.tokens import TokenPairs


def run_loop(
    learner: Learner,
    pairs: TokenPairs,
    state: State,
    cluster: Cluster,
    supervisor: Supervisor | None,  # only the cluster's leader has one
) -> None:
    settings, width = learner.settings, learner.model.shape.width
    stream = batches(pairs, settings, epoch=state.epoch, start=state.index, at_least=cluster.size)
    learner.model.train()
    with deferred_signals() as signals:
        for batch in stream:
            spent = supervisor.review() if supervisor else 0.0
            spent, signal = cluster.largest(spent, signals[0] if signals else 0)
            if signal:
                signals.append(int(signal))
                if supervisor:
                    supervisor.pause()
            if signal or spent >= 1:
                break
            rate = learning_rate(settings, width, state.step + 1, spent)
            loss = learner.step(batch, rate)
            state.advance(batch.epoch, batch.index, batch.count)
            if supervisor:
                supervisor.note(loss, batch.tokens, rate)
