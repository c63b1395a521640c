"""A camera from where it stands and where it looks."""

import math

from ontology.view import Camera, Point


def aimed_camera(position: Point, heading: float, pitch: float, field_of_view: float) -> Camera:
    """Degrees: heading 0 looks along +z and 90 along +x; a positive pitch looks up."""
    sin, cos = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    rise, level = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    return Camera(
        position=position,
        right=rounded((-cos, 0, sin), 6),
        up=rounded((-sin * rise, level, -cos * rise), 6),
        forward=rounded((sin * level, rise, cos * level), 6),
        field_of_view=field_of_view,
    )


def rounded(point: Point, places: int) -> Point:
    x, y, z = (round(float(value), places) + 0.0 for value in point)  # adding zero turns -0.0 into 0.0
    return x, y, z
