"""The labels of a scene's views, against their masks, their pictures and each other."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ontology.domain import Domain
from ontology.view import Box, SeenObject, View
from scenetalk.evaluation.check.geometry import lies

DEPTH_TOLERANCE = 0.02  # metres; depths and positions are rounded
UNREADABLE = (OSError, SyntaxError, Image.DecompressionBombError)


def view_faults(view: View, domain: Domain) -> Iterator[str]:
    ids = [seen.id for seen in view.objects]
    if ids != sorted(set(ids)):
        yield "its objects are not listed once each, by id"
    for seen in view.objects:
        yield from (f"object {seen.id} {fault}" for fault in _object_faults(seen, view, domain))
    for fixture in view.fixtures or ():
        if not 0 < fixture.pixels <= fixture.box.width * fixture.box.height or not _in_frame(fixture.box, view):
            yield f"fixture {fixture.id} has a box that cannot hold its {fixture.pixels} pixels in the picture"
    yield from _graph_faults(view)


def _object_faults(seen: SeenObject, view: View, domain: Domain) -> Iterator[str]:
    if seen.item not in domain.items:
        yield f"is the item {seen.item}, which is not in the catalog"
    if not (seen.box.width and seen.box.height):
        yield "has an empty box"
    is_photographed = view.camera is None and seen.visible_share is None  # nobody knows how much of it is hidden
    if (seen.pixels is None) != (seen.visible_share is None) and not is_photographed:
        yield "has only one of a pixel count and a visible share"
    if seen.visible_share is not None and not 0 <= seen.visible_share <= 1:
        yield f"has the visible share {seen.visible_share}"
    if view.camera and seen.position and seen.depth is not None:
        distance = math.dist(view.camera.position[::2], seen.position[::2])
        if abs(distance - seen.depth) > DEPTH_TOLERANCE:
            yield f"is {distance:.2f} m from the camera, not {seen.depth}"
    if any(fixture.id == seen.fixture and fixture.landmark for fixture in view.fixtures or ()):
        yield f"is held by the landmark {seen.fixture}"


def _in_frame(box: Box, view: View) -> bool:
    inside = box.left + box.width <= (view.width or 0) and box.top + box.height <= (view.height or 0)
    return inside and box.left >= 0 and box.top >= 0


def _graph_faults(view: View) -> Iterator[str]:
    objects = {seen.id: seen for seen in view.objects}
    has_mask = any(seen.pixels for seen in view.objects)  # other people's graphs follow rules of their own
    for edge in view.graph or ():
        name = f"its graph has {edge.target} {edge.direction} from {edge.source}"
        if edge.source not in objects or edge.target not in objects:
            yield f"{name}, and the view lacks one of them"
        elif has_mask and not lies(edge.direction, objects[edge.target], objects[edge.source]):
            yield f"{name}, and their boxes say otherwise"


def mask_faults(view: View, mask: NDArray[np.uint16]) -> Iterator[str]:
    if mask.shape != (view.height, view.width):
        yield f"its mask has the shape {mask.shape}, and the view is {view.width} by {view.height}"
        return
    # Each run of one value in a row, which are far fewer than the pixels.
    width, is_first = len(mask[0]), np.ones_like(mask, bool)
    is_first[:, 1:] = mask[:, 1:] != mask[:, :-1]
    starts = np.flatnonzero(is_first)
    owners, lengths = mask.ravel()[starts].astype(int) - 1, np.diff(starts, append=mask.size)
    for each in sorted(set(owners.tolist()) - {seen.id for seen in view.objects} - {-1}):
        yield f"object {each} is in the mask and has no label"
    for seen in view.objects:
        own = owners == seen.id
        if seen.crowd and seen.pixels is None and not own.any():
            continue
        (ys, xs), pixels = np.divmod(starts[own], width), int(lengths[own].sum())
        if seen.pixels != pixels or not pixels:
            yield f"object {seen.id} has {pixels} pixels in the mask, and is labelled with {seen.pixels}"
            continue
        left, right = int(xs.min()), int((xs + lengths[own]).max())
        box = Box(left=left, top=int(ys[0]), width=right - left, height=int(ys[-1] - ys[0]) + 1)
        if seen.box != box:
            yield f"object {seen.id} has the box ({box}) in the mask, not ({seen.box})"


def image_faults(view: View, mask: Path | None, pictures: Sequence[Path]) -> Iterator[str]:
    if mask is None and any(seen.pixels is not None for seen in view.objects):
        yield "it has pixel counts and no mask"
    for path in filter(None, (mask, *pictures)):
        name = f"{path.parent.name}/{path.name}"
        try:
            with Image.open(path, formats=["PNG"]) as image:
                image.load()
        except UNREADABLE:
            yield f"{name} cannot be decoded"
            continue
        if image.size != (view.width, view.height):
            yield f"{name} is {image.width} by {image.height}, and the view is {view.width} by {view.height}"
        elif path == mask:
            yield from mask_faults(view, np.asarray(image))


def identity_faults(views: Sequence[View]) -> Iterator[str]:
    """An id must mean the same thing in every view of a scene."""
    first: dict[str, tuple[str, object]] = {}
    for view in views:
        things: dict[str, object] = {
            **{f"object {each.id}": (each.item, each.position, each.pose, each.fixture) for each in view.objects},
            **{f"fixture {each.id}": (each.kind, each.landmark, each.footprint) for each in view.fixtures or ()},
        }
        for name, facts in things.items():
            other_view, known = first.setdefault(name, (view.id, facts))
            if known != facts:
                yield f"view {view.id}: {name} is {facts}, and {known} in view {other_view}"
