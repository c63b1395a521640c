"""Procedural materials. Textures tile, are measured in metres and are shared between all who ask for them."""

from scenegen.looks.materials.colors import parse_color
from scenegen.looks.materials.finishes import FINISHES, finish

__all__ = ["FINISHES", "finish", "parse_color"]
