"""One step of learning: gradients, clipping, and the optimizers' updates."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn

from hanyeong.config import Settings
from hanyeong.model import Transformer
from hanyeong.training.batches import Batch
from hanyeong.training.muon import Muon
from hanyeong.training.workers import Worker


class Learner:
    """Nothing in a step waits for the device, not even the decision to skip it."""

    def __init__(self, model: Transformer, settings: Settings, worker: Worker) -> None:
        self.model, self.settings, self.worker = model, settings, worker
        layers = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
        matrices = layers if settings.optimizer == "muon" else []
        rest = [p for p in model.parameters() if not any(p is matrix for matrix in matrices)]
        groups = [  # norms and biases are not decayed
            {"params": [p for p in rest if p.dim() > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in rest if p.dim() == 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-9, fused=True)
        self.muon = Muon(matrices, settings.weight_decay, shares=worker.count)
        # float16 loses small gradients, so the loss is scaled up to just short of overflow.
        self.scaled = worker.dtype == torch.float16
        self.scale = torch.tensor(1024.0 if self.scaled else 1.0, device=worker.device)

    def step(self, batch: Batch, rate: float) -> Tensor:
        """Returns the batch's summed loss, or NaN if the step was skipped as not finite."""
        self.model.zero_grad()
        loss = self.worker.backward(batch.parts, self.scale / batch.tokens)
        valid = (self._clip() + loss).isfinite()
        if self.scaled:
            self.scale = torch.where(valid, self.scale * 2 ** (1 / 2000), self.scale / 2)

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
            group["lr"] = rate
        if valid.is_mps and not valid:  # Apple's fused kernel cannot skip by itself
            return
        if not valid.is_mps:
            setattr(self.adam, "found_inf", (~valid).float())  # noqa: B010  (as GradScaler does)
        self.adam.step()

    def state(self) -> dict[str, Tensor]:
        """Everything that the next step depends on, by name."""
        state = {"scale": self.scale}
        for name, parameter in self.model.named_parameters():
            state[f"weight/{name}"] = parameter.detach()
            if parameter in self.muon.momentum:
                state[f"momentum/{name}"] = self.muon.momentum[parameter]
            for key, value in self.adam.state.get(parameter, {}).items():
                state[f"adam.{key}/{name}"] = value
        return state

    @torch.no_grad()
    def restore(self, state: Mapping[str, Tensor]) -> None:
        parameters = dict(self.model.named_parameters())
        for key, value in state.items():
            kind, _, name = key.partition("/")
            value = value.to(self.worker.device, copy=True)
            if kind == "scale":
                self.scale = value if self.scaled else self.scale
            elif kind == "weight":
                parameters[name].copy_(value)
            elif kind == "momentum":
                self.muon.momentum[parameters[name]].copy_(value)
            else:
                self.adam.state[parameters[name]][kind.removeprefix("adam.")] = value
