"""Procedural materials. Textures tile, are measured in metres and are shared between all who ask for them."""

from scenegen.materials.colors import parse_color
from scenegen.materials.finishes import FINISHES, finish

__all__ = ["FINISHES", "finish", "parse_color"]
