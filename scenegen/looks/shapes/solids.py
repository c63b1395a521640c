"""Plain solids: shapes in their own right, and the primitives that a domain composes its shapes from."""

from typing import Literal

from scenegen.geometry.model import Material, Part
from scenegen.looks.shapes.look import Shape
from scenegen.looks.shapes.mesh import Triple, ball, box, circle, disc, lathe, moved, stack

Form = Literal["box", "cylinder", "cone", "sphere", "ring"]


def solid(form: Form, size: Triple, material: Material, bevel: float = 0.003) -> Part:
    """Centred on the origin, and filling `size`."""
    width, height, depth = size
    if form == "box":
        return box(size, (0, 0, 0), material, bevel)
    if form == "sphere":
        return moved(ball(width / 2, material, 24), scale=(1, height / width, depth / width))
    if form == "cylinder":
        part = disc(width / 2, -height / 2, height / 2, material)
    elif form == "cone":
        part = lathe([(0, -height / 2), (width / 2, -height / 2), (width / 2, -height / 2), (0, height / 2)], material)
    else:
        sines, cosines = circle(12)
        thickness = min(height, width / 2) / 2
        part = lathe(stack(width / 2 - thickness + thickness * cosines, height / 2 * sines), material, 32)
    return moved(part, scale=(1, 1, depth / width))


def _plain(form: Form, size: Triple) -> Shape:
    return Shape(lambda look, _: [solid(form, size, look.finish("plastic"))])


SHAPES = {
    "box": _plain("box", (0.3, 0.25, 0.2)),
    "panel": _plain("box", (0.3, 0.25, 0.02)),
    "cylinder": _plain("cylinder", (0.16, 0.28, 0.16)),
    "cone": _plain("cone", (0.2, 0.28, 0.2)),
    "sphere": _plain("sphere", (0.24, 0.24, 0.24)),
}
