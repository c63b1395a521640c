"""A view as SIMMC's scene and bbox files."""

from typing import get_args

from ontology.view import Direction, SeenObject, View
from scenetalk.formats.output import Json
from scenetalk.formats.publishing import UNDISCLOSED
from scenetalk.formats.simmc.files import TWIN_PREFIX, picture_name
from scenetalk.formats.simmc.values import SimmcCatalog


def scene_name(view_id: str) -> str:
    """SIMMC's tools find a picture by deleting every 'm_' from this name, so it may have one only as a prefix."""
    prefix = TWIN_PREFIX if view_id.startswith(TWIN_PREFIX) else ""
    return prefix + picture_name(view_id).replace(TWIN_PREFIX, "m-")


def scene_json(view: View, catalog: SimmcCatalog) -> Json:
    unique_ids = {item: number for number, item in enumerate(dict.fromkeys(seen.item for seen in view.objects))}
    objects = [
        {
            "prefab_path": catalog.prefabs[seen.item],
            "unique_id": seen.id if seen.item == UNDISCLOSED else unique_ids[seen.item],
            "index": seen.id,
            **_place(seen),
        }
        for seen in view.objects
    ]
    relationships: dict[str, dict[str, list[int]]] = {}
    if view.graph is not None:
        relationships = {direction: {} for direction in get_args(Direction)}
        for edge in view.graph:
            relationships[edge.direction].setdefault(str(edge.source), []).append(edge.target)
    return {"scenes": [{"objects": objects, "relationships": relationships}]}


def bbox_json(view: View, catalog: SimmcCatalog) -> Json:
    items = [{"name": seen.item, "prefabPath": catalog.prefabs[seen.item], **_place(seen)} for seen in view.objects]
    if camera := view.camera:
        vectors = {
            "camera": camera.position,
            "camera_right": camera.right,
            "camera_forward": camera.forward,
            "camera_up": camera.up,
        }
        items += [
            {"name": name, "prefabPath": "camera", "bbox": [-1] * 4, "position": vector}
            for name, vector in vectors.items()
        ]
    return {"Items": items}


def _place(seen: SeenObject) -> Json:
    return {"bbox": [seen.box.left, seen.box.top, seen.box.height, seen.box.width], "position": seen.position}
