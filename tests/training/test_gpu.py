"""What a mock of torch.cuda can show. Nothing here runs on a GPU."""

from types import SimpleNamespace

import pytest
import torch

from hanyeong.budget import Budget
from hanyeong.devices import choose_device, gpu_flops
from hanyeong.training.recipe import Workload, choose

# Compute capability, multiprocessors, and the dense 16-bit TFLOP/s of NVIDIA's data sheet.
CARDS = {"T4": (7, 5, 40, 65), "A100": (8, 0, 108, 312), "H100": (9, 0, 132, 989)}


def flops_of(card, monkeypatch):
    major, minor, count, _ = CARDS[card]
    properties = SimpleNamespace(major=major, minor=minor, multi_processor_count=count)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: properties)
    return gpu_flops(torch.device("cuda", 0))


def test_the_chosen_card_becomes_current_and_cudnn_attention_is_off(monkeypatch):
    current = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert choose_device("cuda:1") == torch.device("cuda", 1)
    assert current == [1]
    assert not torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("card", CARDS)
def test_a_card_counts_for_about_a_quarter_of_its_data_sheet(card, monkeypatch):
    assert 0.2 < flops_of(card, monkeypatch) / (CARDS[card][-1] * 1e12) < 0.3


def test_a_faster_card_gets_a_larger_model_and_dropout(monkeypatch):
    def shape(card, minutes):
        work = Workload(400_000, 100, "cuda", flops=flops_of(card, monkeypatch))
        return choose({}, work, Budget(60 * minutes, "seconds")).shape

    assert shape("H100", 5).width > shape("T4", 5).width
    assert shape("H100", 10).dropout > shape("T4", 10).dropout


def test_each_of_many_gpus_gets_a_full_part():
    work = Workload(20_000_000, 100, "cuda", ranks=8, flops=200e12)
    settings = choose({}, work, Budget(8 * 3600, "seconds")).settings
    assert settings.batch_size / settings.batch_parts > 10_000
    assert settings.batch_parts % 8 == 0
