"""A policy as an .alpha file: for each vector, a line with its action's number, a line of values and an empty line."""

from pathlib import Path

from scenetalk.corpus.files import atomic_open
from simulator.planning.policies import VectorPolicy


def write_alpha(path: Path, policy: VectorPolicy) -> None:
    with atomic_open(path) as file:
        for action, vector in zip(policy.actions, policy.vectors, strict=True):
            file.write(f"{action}\n{' '.join(map(repr, vector.tolist()))}\n\n".encode())
