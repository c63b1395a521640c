"""Secret seeds: 128 random bits, and 32 more by which they are told from a number that somebody thought of."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator, Field, PlainSerializer, WithJsonSchema

SECRET_BYTES, _PROOF_BYTES = 16, 4
_EXACT = 2**53  # JSON readers keep integers exact up to here


def secret_seed(random_bytes: bytes) -> int:
    return int.from_bytes(b"\1" + random_bytes + hashlib.blake2b(random_bytes, digest_size=_PROOF_BYTES).digest())


def is_secret(seed: int) -> bool:
    random_bytes = ((seed >> 8 * _PROOF_BYTES) % 256**SECRET_BYTES).to_bytes(SECRET_BYTES)
    return seed == secret_seed(random_bytes)


def seed_name(seed: int) -> str:
    """For whatever others may read."""
    return "a secret seed" if is_secret(seed) else f"seed {seed}"


def stored_seed(seed: int) -> int | str:
    return seed if seed < _EXACT else str(seed)


def _small_or_secret(seed: int) -> int:
    if seed >= _EXACT and not is_secret(seed):
        raise ValueError(f"give a number below {_EXACT}, or copy a secret seed whole from its manifest")
    return seed


ChosenSeed = Annotated[int, Field(ge=0, strict=True), AfterValidator(_small_or_secret)]
StoredSeed = Annotated[
    int,
    Field(description="A secret one is written as a string of digits."),
    PlainSerializer(stored_seed, when_used="json"),
    WithJsonSchema({"type": ["integer", "string"]}),
]
