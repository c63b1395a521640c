"""The paper's multi-task GPT-2: one language model reads the flattened scene and history, and writes every answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from ontology.records import InputError
from ontology.streams import stream
from scenetalk.baselines.dialogs import Dialog, Frame, Turn
from scenetalk.baselines.flat import parse_state, plan_text, state_text
from scenetalk.baselines.model import Run, saving
from scenetalk.baselines.scenes import Scenes
from scenetalk.baselines.training import device, fit, load_weights, precision
from scenetalk.baselines.trees import MAX_PROMPT, MAX_UTTERANCE, TRUNK, Tree, trunks

SCENELESS_SHARE = 0.1  # of training dialogs, so that the model also works on files that come without scenes
RANKED_AT_ONCE = 50


@dataclass(frozen=True)
class Branch:
    fork: int
    prompt: list[int]
    answer: list[int]


class Gpt2:
    def __init__(self, network: Any, tokenizer: Any, bfloat16: bool) -> None:
        self.network = network.to(device()).eval()
        self.tokenizer = tokenizer
        self.bfloat16 = bfloat16

    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        return [parse_state(text) for text in self._write(dialog, scenes, self._state_prompt)]

    def responses(self, dialog: Dialog, scenes: Scenes) -> list[str]:
        return self._write(dialog, scenes, self._reply_prompt)

    @torch.no_grad()
    def rank(self, dialog: Dialog, scenes: Scenes, candidates: Sequence[str]) -> list[float]:
        """By mean log-probability of a token."""
        *_, trunk = trunks(dialog, scenes, self._encode)
        turn, fork = trunk.forks[-1]
        stem = trunk.tokens[:fork] + self._reply_prompt(turn)
        branches = [Branch(len(stem) - 1, stem[-1:], self._answer(f" {text}")) for text in candidates]
        scores = []
        for start in range(0, len(branches), RANKED_AT_ONCE):
            losses = self._losses(stem[:-1], branches[start : start + RANKED_AT_ONCE])
            scores += [-loss.mean().item() for loss in losses]
        return scores

    def loss(self, dialog: Dialog, scenes: Scenes) -> torch.Tensor:
        losses = []
        for trunk in trunks(dialog, scenes, self._encode):
            branches = []
            for turn, fork in trunk.forks:
                if turn.state:
                    branches.append(Branch(fork, self._state_prompt(turn), self._answer(state_text(turn.state))))
                if turn.plan and turn.reply:
                    branches.append(Branch(fork, self._reply_prompt(turn), self._answer(f" {turn.reply}")))
            losses += self._losses(trunk.tokens, branches)
        return torch.cat(losses).mean()

    def _encode(self, text: str) -> list[int]:
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return tokens

    def _answer(self, text: str) -> list[int]:
        return [*self._encode(text)[:MAX_UTTERANCE], self.tokenizer.eos_token_id]

    def _state_prompt(self, turn: Turn) -> list[int]:
        return self._encode(" State:")

    def _reply_prompt(self, turn: Turn) -> list[int]:
        if turn.plan is None:
            return []
        return self._encode(f" Plan{plan_text(turn.plan)}")[:MAX_PROMPT] + self._encode(" Reply:")

    def _read(self, tree: Tree, start: int = 0, cache: Any = None, keep: bool = False) -> Any:
        """Run the tokens from `start` on; `cache` holds the ones before."""
        tokens, positions, branches, reach = (
            torch.tensor(row, device=device()) for row in (tree.tokens, tree.positions, tree.branches, tree.reach)
        )
        places = torch.arange(len(tokens), device=device())
        own = (branches[start:, None] == branches) & (places <= places[start:, None])
        seen = own | ((branches == TRUNK) & (places < reach[start:, None]))
        return self.network.base_model(
            input_ids=tokens[None, start:],
            position_ids=positions[None, start:],
            attention_mask=torch.where(seen, 0.0, -torch.inf).to(self.network.dtype)[None, None],
            cache=cache,
            use_cache=keep,
        )

    def _losses(self, trunk: list[int], branches: Sequence[Branch]) -> list[torch.Tensor]:
        """Of each answer's tokens."""
        tree, places, targets = Tree.of(trunk), list[int](), list[int]()
        for number, branch in enumerate(branches):
            tree.grow(number, branch.fork, branch.fork, branch.prompt + branch.answer[:-1])
            places += range(len(tree.tokens) - len(branch.answer), len(tree.tokens))
            targets += branch.answer
        with precision(self.bfloat16):
            logits = self.network.lm_head(self._read(tree).last_hidden_state[0, places])
        wanted = torch.tensor(targets, device=device())
        losses = torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="none")
        return list(torch.split(losses, [len(branch.answer) for branch in branches]))

    def _write(self, dialog: Dialog, scenes: Scenes, prompt_of: Callable[[Turn], list[int]]) -> list[str]:
        answers = []
        for trunk in trunks(dialog, scenes, self._encode):
            branches = [Branch(fork, prompt, []) for turn, fork in trunk.forks if (prompt := prompt_of(turn))]
            self._complete(trunk.tokens, branches)
            answers += [self.tokenizer.decode(branch.answer).strip() for branch in branches]
        return answers

    @torch.no_grad()
    def _complete(self, trunk: list[int], branches: Sequence[Branch]) -> None:
        """Greedy decoding of all branches at once."""
        tree, start, cache = Tree.of(trunk), 0, None
        ends = {}  # where each unfinished branch has its latest token
        for number, branch in enumerate(branches):
            tree.grow(number, branch.fork, branch.fork, branch.prompt)
            ends[number] = len(tree.tokens) - 1
        while ends:
            output = self._read(tree, start, cache, keep=True)
            logits = self.network.lm_head(output.last_hidden_state[0, [end - start for end in ends.values()]])
            start, cache = len(tree.tokens), output.cache
            for (number, end), token in zip(list(ends.items()), logits.argmax(-1).tolist(), strict=True):
                branch = branches[number]
                if token == self.tokenizer.eos_token_id or len(branch.answer) == MAX_UTTERANCE:
                    del ends[number]
                else:
                    branch.answer.append(token)
                    tree.grow(number, branch.fork, tree.positions[end] + 1, [token])
                    ends[number] = len(tree.tokens) - 1


def train(dialogs: Sequence[Dialog], scenes: Scenes, run: Run) -> None:
    pretrained = run.pretrained
    try:
        config = AutoConfig.from_pretrained(pretrained)
        if config.model_type != "gpt2":
            raise InputError(f"--pretrained {pretrained}: is a {config.model_type}; name a GPT-2 model")
        # The same function in one kernel, and no dropout, which doubles the cost of attention on a CPU.
        config.activation_function = "gelu_pytorch_tanh"
        config.attn_pdrop = config.resid_pdrop = config.embd_pdrop = 0.0
        network = AutoModelForCausalLM.from_pretrained(pretrained, config=config, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(pretrained)
    except (OSError, ValueError) as error:
        raise InputError(f"--pretrained {pretrained}: cannot be loaded; name a model on the hub or a folder") from error
    with saving(run.folder) as draft:
        config.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
    # Half of the weights are word vectors. Left alone, they cost nothing and unseen words keep their meaning.
    network.get_input_embeddings().requires_grad_(False)
    model = Gpt2(network, tokenizer, run.bfloat16)

    def loss_of(batch: list[Dialog]) -> torch.Tensor:
        (dialog,) = batch
        sceneless = stream(run.seed, "sceneless", dialog.id).random() < SCENELESS_SHARE
        return model.loss(dialog, Scenes(None) if sceneless else scenes)

    fit(model.network, dialogs, loss_of, run, batch=1, default_rate=3e-4)


def load(folder: Path, bfloat16: bool) -> Gpt2:
    network = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder))
    load_weights(network, folder)
    network.to(torch.bfloat16 if bfloat16 else torch.float32)
    return Gpt2(network, AutoTokenizer.from_pretrained(folder), bfloat16)
