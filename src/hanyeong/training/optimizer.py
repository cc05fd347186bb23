"""From gradients to new weights: the learning rate, clipping, and Muon's and AdamW's updates."""

import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

import torch
from torch import Tensor, nn

from hanyeong.config import Settings
from hanyeong.model import Transformer
from hanyeong.training.lexicon import Lexicon
from hanyeong.training.muon import Muon
from hanyeong.training.workers import Worker

ADAM_BETAS, ADAM_EPSILON = (0.9, 0.98), 1e-9  # those of "Attention Is All You Need"
PRETRAINED_SHARE = 0.1  # of the learning rate, for layers that have much to lose
FIRST_LOSS_SCALE, STEPS_TO_DOUBLE_IT = 1024.0, 2000


def learning_rate(settings: Settings, width: int, step: int, spent: float) -> float:
    """The rate of a step, counted from 1, that starts with the share `spent` of the budget gone."""
    warmup = settings.warmup
    if settings.schedule == "classic":  # up in a line, then down as 1 / sqrt(step)
        steps = max(warmup if warmup >= 1 else warmup * step / max(spent, 1e-9), 1)
        return settings.learning_rate * float(width**-0.5 * min(step**-0.5, step * steps**-1.5))
    rise = step / warmup if warmup >= 1 else max(spent, 1e-3) / warmup if warmup else 1
    if settings.schedule == "cosine":
        fall = (1 + math.cos(math.pi * spent)) / 2
    else:  # level for half of the budget, then down in a line
        fall = min(2 * (1 - spent), 1)
    return settings.learning_rate * min(rise, 1) * fall


class Optimizer:
    """Nothing in a step waits for the device, not even the decision to skip it."""

    def __init__(self, model: Transformer, settings: Settings, worker: Worker) -> None:
        self.model, self.settings, self.worker = model, settings, worker
        trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        layers = {name for name, module in model.named_modules() if isinstance(module, nn.Linear)}
        matrices: dict[Tensor, float] = {}
        rest = defaultdict(list)
        for name, parameter in trained.items():
            pretrained = model.shape.pretrained and name.startswith("encoder")
            rate_share = PRETRAINED_SHARE if pretrained else 1.0
            if settings.optimizer == "muon" and name.removesuffix(".weight") in layers:
                matrices[parameter] = rate_share
            else:  # norms and biases are not decayed
                decay = settings.weight_decay if parameter.dim() > 1 else 0.0
                rest[rate_share, decay].append(parameter)
        groups = [
            {"params": group, "rate_share": rate_share, "weight_decay": decay}
            for (rate_share, decay), group in rest.items()
        ]
        self.adam = torch.optim.AdamW(groups, betas=ADAM_BETAS, eps=ADAM_EPSILON, fused=True)
        self.muon = Muon(matrices, settings.weight_decay, worker.dtype, worker.count)
        self.lexicon: Lexicon | None = None
        # float16 loses small gradients, so the loss is scaled up to just short of overflow.
        self.scaled = worker.dtype == torch.float16
        self.scale = torch.tensor(FIRST_LOSS_SCALE if self.scaled else 1.0, device=worker.device)

    def step(self, loss: Tensor, rate: float) -> Tensor:
        """Apply the model's gradients. Returns `loss`, or NaN if either was not finite."""
        if self.lexicon:
            self.lexicon.share_gradient()
        valid = (self._clip() + loss).isfinite()
        if self.scaled:
            grown = self.scale * 2 ** (1 / STEPS_TO_DOUBLE_IT)
            self.scale = torch.where(valid, grown, self.scale / 2)

        updates = self.muon.updates(rate, valid.float())
        updates.append(partial(self._adam_step, rate, valid))
        self.worker.map(lambda update: update(), updates)
        return torch.where(valid, loss, torch.nan)

    def _clip(self) -> Tensor:
        """Undo the loss scale and bound the gradient's length, in one pass. Returns that length."""
        grads = [p.grad for p in self.model.parameters() if p.grad is not None]
        norm = nn.utils.get_total_norm(grads) / self.scale
        limit = self.settings.clip_norm or torch.inf
        torch._foreach_mul_(grads, (limit / (norm + 1e-6)).clamp(max=1) / self.scale)
        return norm

    def _adam_step(self, rate: float, valid: Tensor) -> None:
        for group in self.adam.param_groups:
            group["lr"] = rate * group["rate_share"]
        if valid.is_mps and not valid:  # Apple's fused kernel cannot skip by itself
            return
        if not valid.is_mps:
            setattr(self.adam, "found_inf", (~valid).float())  # noqa: B010  (as GradScaler does)
        with self.lexicon.own_part_only() if self.lexicon else nullcontext():
            self.adam.step()

    def state(self) -> dict[str, Tensor]:
        """Everything that the next step depends on, by name."""
        state = {"scale": self.scale}
        if self.lexicon:
            state |= {"lexicon/ids": self.lexicon.ids, "lexicon/weights": self.lexicon.weights}
        for name, parameter in self.model.named_parameters():
            state[f"weight/{name}"] = parameter.detach()
            if parameter in self.muon.momentum:
                state[f"momentum/{name}"] = self.muon.momentum[parameter]
            for key, value in self.adam.state.get(parameter, {}).items():
                state[f"adam.{key}/{name}"] = value
        return state

    @torch.no_grad()
    def restore(self, state: Mapping[str, Tensor]) -> None:
        """All of `state()` but the weights, which the model has already."""
        parameters = dict(self.model.named_parameters())
        if "lexicon/ids" in state:
            self.lexicon = Lexicon(self.model, state["lexicon/ids"], state["lexicon/weights"])
        for key, value in state.items():
            kind, _, name = key.partition("/")
            value = value.to(self.worker.device, copy=True)
            if kind == "scale":
                self.scale = value if self.scaled else self.scale
            elif kind == "momentum":
                self.muon.momentum[parameters[name]].copy_(value)
            elif kind.startswith("adam."):
                self.adam.state[parameters[name]][kind.removeprefix("adam.")] = value
