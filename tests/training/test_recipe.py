import itertools

import pytest

from hanyeong.budget import Budget
from hanyeong.config import PRESETS
from hanyeong.model import Transformer
from hanyeong.training.recipe import Workload, choose

CORPORA = [20, 4000, 40_000, 400_000, 1_600_000, 20_000_000]
TIMES = [Budget(seconds, "seconds") for seconds in (30, 120, 600, 3600, 86400)]


@pytest.mark.parametrize(("device", "cores"), [("cpu", 2), ("cpu", 16), ("cuda", 1)])
def test_more_time_or_data_never_gives_a_smaller_model(device, cores):
    widths = [
        [choose({}, Workload(pairs, 60, device, cores), time).shape.width for time in TIMES]
        for pairs in CORPORA
    ]
    assert all(list(line) == sorted(line) for line in [*widths, *zip(*widths, strict=True)])
    assert widths[0][-1] <= 128 < 256 <= widths[-1][-1]


def test_dropout_comes_with_repetition():
    small, large = (
        choose({}, Workload(n, 60, "cpu", 2), TIMES[2]).shape for n in (4000, 1_600_000)
    )
    assert large.dropout == 0 < small.dropout


def test_what_the_user_fixed_stays_and_the_rest_fits_around_it():
    budgets = [TIMES[2], Budget(3, "epochs"), Budget(10, "steps")]
    fixes = [{"width": 100}, {"heads": 5}, {"batch_size": 7}, PRESETS["classic"]]
    for fixed, budget, pairs in itertools.product(fixes, budgets, CORPORA):
        plan = choose(fixed, Workload(pairs, 60, "cpu", 2), budget)
        assert (vars(plan.shape) | vars(plan.settings)).items() >= fixed.items()


def test_the_default_time_grows_with_the_corpus_up_to_a_limit():
    seconds = [choose({}, Workload(n, 60, "cpu", 2), None).budget.amount for n in CORPORA]
    assert seconds == sorted(seconds)
    assert (seconds[0], seconds[-1]) == (60, 3600)


def test_the_size_estimate_is_close():
    plan = choose({}, Workload(40_000, 100, "cpu", 2, copying=0.8), TIMES[2])
    actual = sum(p.numel() for p in Transformer(plan.shape).parameters())
    assert plan.parameters == pytest.approx(actual, rel=0.01)
