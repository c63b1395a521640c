"""The library of shapes that a catalog may call by name."""

from scenegen.looks.shapes import accessories, furnishings, legwear, outerwear, seating, skirts, solids, tops
from scenegen.looks.shapes.look import Shape

SHAPES: dict[str, Shape] = {
    **tops.SHAPES,
    **outerwear.SHAPES,
    **skirts.SHAPES,
    **legwear.SHAPES,
    **accessories.SHAPES,
    **seating.SHAPES,
    **furnishings.SHAPES,
    **solids.SHAPES,
}
