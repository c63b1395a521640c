"""The materials from which one fixture is built."""

from dataclasses import dataclass
from functools import cache

from scenegen.geometry.model import Material
from scenegen.stores.store import Finishes, Fixture, material_of

BLACK = Material((0.015, 0.015, 0.016), roughness=0.5)
WHITE = Material((0.85, 0.85, 0.83), roughness=0.5)
STEEL = Material((0.75, 0.76, 0.78), roughness=0.3, metallic=1.0)

material = cache(material_of)


@dataclass(frozen=True)
class Palette:
    main: Material
    back: Material
    metal: Material
    trim: Material
    curtains: Material


def palette_of(fixture: Fixture, finishes: Finishes) -> Palette:
    usual = {
        "rail": finishes.metal,
        "round rack": finishes.metal,
        "door": finishes.metal,
        "window": finishes.metal,
        "mirror": finishes.metal,
        "poster": finishes.metal,
        "sign": finishes.metal,
        "pillar": finishes.walls,
        "partition": finishes.walls,
        "plant": "#d8d4cc concrete",
    }
    return Palette(
        main=material(fixture.finish or usual.get(fixture.kind, finishes.fixtures)),
        back=material(fixture.back or finishes.back),
        metal=material(finishes.metal),
        trim=material(finishes.trim),
        curtains=material(finishes.curtains),
    )
