"""A policy as an .alpha file: for each vector, a line with its action's number, a line of values and an empty line."""

from typing import BinaryIO

from simulator.planning import VectorPolicy


def write_alpha(file: BinaryIO, policy: VectorPolicy) -> None:
    for action, vector in zip(policy.actions, policy.vectors, strict=True):
        file.write(f"{action}\n{' '.join(map(repr, vector.tolist()))}\n\n".encode())
