"""What a shape is told about an item."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from scenegen.geometry.model import Material, Part, Rgb
from scenegen.looks.materials import FINISHES, finish


@dataclass(frozen=True)
class Look:
    color: Rgb
    second: Rgb
    pattern: str = "plain"
    material: str = ""
    sleeves: str = ""  # long, short or sleeveless; the shape's usual ones if empty
    style: str = ""

    def finish(self, usual: str) -> Material:
        return finish(self.material if self.material in FINISHES else usual, self.color)


@dataclass(frozen=True)
class Shape:
    build: Callable[[Look, random.Random], list[Part]]  # in the first of its poses
    styles: tuple[str, ...] = ("",)
    poses: tuple[str, ...] = ("standing",)
    printed: bool = False  # it stands, yet is made of cloth that takes a pattern


HANGS = ("facing", "side")
FOLDS = (*HANGS, "folded")
