"""A dialog as one token sequence, so that its scene and history are read once for all its turns and tasks.

The trunk is the scene and the talk. Each question is a branch, which sees itself and the trunk up to where it forks.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from scenetalk.baselines.dialogs import Dialog, Turn
from scenetalk.baselines.flat import reply_text, request_text, scene_text
from scenetalk.baselines.scenes import Scenes

# In tokens. A trunk, a prompt and an answer fit in GPT-2's 1,024 positions.
MAX_TRUNK = 768
MAX_SCENE = 448
MAX_UTTERANCE = 96
MAX_PROMPT = 128
TRUNK = -1
Encode = Callable[[str], list[int]]


@dataclass
class Trunk:
    tokens: list[int]
    forks: list[tuple[Turn, int]] = field(default_factory=list)  # how many tokens each turn may see


@dataclass
class Tree:
    """A token sees earlier tokens of its own branch, and the first `reach` of the trunk."""

    tokens: list[int]
    positions: list[int]
    branches: list[int]
    reach: list[int]

    @classmethod
    def of(cls, trunk: list[int]) -> "Tree":
        return cls(trunk.copy(), list(range(len(trunk))), [TRUNK] * len(trunk), [0] * len(trunk))

    def grow(self, branch: int, fork: int, position: int, tokens: list[int]) -> None:
        self.tokens += tokens
        self.positions += range(position, position + len(tokens))
        self.branches += [branch] * len(tokens)
        self.reach += [fork] * len(tokens)


def trunks(dialog: Dialog, scenes: Scenes, encode: Encode) -> Iterator[Trunk]:
    """Usually one. A dialog that outgrows it starts another, from the current scene and the previous exchange."""
    trunk = Trunk([])
    previous: Turn | None = None
    for turn in dialog.turns:
        scene = encode(scene_text(scenes, turn.scene))[:MAX_SCENE]
        request = encode(request_text(turn))[:MAX_UTTERANCE]
        reply = encode(reply_text(previous))[-MAX_UTTERANCE:] if previous else []
        added = reply + ([] if previous and previous.scene == turn.scene else scene) + request
        if previous and len(trunk.tokens) + len(added) > MAX_TRUNK:
            yield trunk
            trunk = Trunk([])
            added = scene + encode(request_text(previous))[:MAX_UTTERANCE] + reply + request
        trunk.tokens += added
        trunk.forks.append((turn, len(trunk.tokens)))
        previous = turn
    yield trunk
