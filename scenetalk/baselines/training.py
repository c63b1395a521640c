"""The training loop of the neural baselines: a budget of epochs or minutes, checkpoints, and a GPU if there is one."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import torch

from ontology.records import InputError
from ontology.streams import stream, stream_seed
from scenetalk.baselines.model import CHECKPOINT, Run, saving
from scenetalk.corpus.files import atomic_open

CHECKPOINT_SECONDS = 180
REPORT_STEPS = 50
WARM_UP = 0.04  # of the budget
Example = TypeVar("Example")


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu")


def precision(bfloat16: bool) -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=bfloat16)


def seed_torch(seed: int, *names: str | int) -> None:
    torch.manual_seed(stream_seed(seed, *names) % 2**63)


def load_weights(network: torch.nn.Module, folder: Path) -> None:
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder}: has no checkpoint yet; run `baseline train` again to finish it")
    network.load_state_dict(torch.load(folder / CHECKPOINT, "cpu", weights_only=True, mmap=True)["network"])


def fit(
    network: torch.nn.Module,
    examples: Sequence[Example],
    loss_of: Callable[[list[Example]], torch.Tensor],
    run: Run,
    batch: int,
    default_rate: float,
) -> None:
    """Train from the folder's checkpoint, if it has one. A step's batch and dropout depend on its number alone."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), fused=True)
    step, seconds = 0, 0.0
    if (run.folder / CHECKPOINT).is_file():
        saved = torch.load(run.folder / CHECKPOINT, "cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        step, seconds = saved["step"], saved["seconds"]
        run.say(f"Resuming after step {step:,}.")

    @lru_cache(maxsize=2)
    def order(epoch: int) -> list[Example]:
        return stream(run.seed, "epoch", epoch).sample(examples, len(examples))

    network.train()
    pace = batch / len(examples)  # epochs a step
    rate = run.settings.learning_rate or default_rate
    saved_at, losses = seconds, []
    while (used := run.settings.used(step * pace, seconds)) < 1:
        started = time.monotonic()
        seed_torch(run.seed, "step", step)
        for group in optimizer.param_groups:
            group["lr"] = rate * min(0.05 + used / WARM_UP, 1, 2 * (1 - used))
        places = (divmod(step * batch + offset, len(examples)) for offset in range(batch))
        loss = loss_of([order(epoch)[place] for epoch, place in places])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        step, seconds = step + 1, seconds + time.monotonic() - started
        finished = run.settings.used(step * pace, seconds) >= 1
        if finished or step % REPORT_STEPS == 0:
            mean = sum(losses) / len(losses)
            run.say(f"step {step:,}, {step * pace:.2f} epochs, {seconds / 60:.1f} minutes: loss {mean:.3f}")
            losses.clear()
        if finished or seconds - saved_at >= CHECKPOINT_SECONDS:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            with saving(run.folder) as draft, atomic_open(draft / CHECKPOINT) as file:
                torch.save({**state, "step": step, "seconds": seconds}, file)
            saved_at = seconds
    network.eval()
