"""glTF 2.0 models. Limits and extensions are checked from the JSON, before any mesh or picture is decoded."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ontology.records import InputError
from scenegen.geometry.model import SOLID, Part
from scenegen.looks.gltf.cutting import cut, lattice, varies
from scenegen.looks.gltf.document import Document, Json, reading
from scenegen.looks.gltf.extensions import check_extensions, check_required_extensions, objects_in
from scenegen.looks.gltf.materials import Coating, read_coating
from scenegen.looks.gltf.scene import NORMAL, POSITION, TINT, UVS, Scene, area_vectors
from scenegen.looks.gltf.textures import Textures, image_of
from scenegen.looks.materials.colors import as_rgb
from scenegen.looks.shapes.mesh import Array, lengths

MOST_TRIANGLES = 50_000
MOST_MATERIALS = 1000
MOST_TEXTURES = 100
_SPARE_TRIANGLES = 30_000  # that cutting out holes may add
_CUTTING_GRAIN = 1 / 200  # of the model's diagonal


def check_gltf(path: Path, folder: Path) -> dict[str, bytes]:
    """Returns the files that the model names, by URI."""
    with reading(path):
        return _checked(path, folder)[0].files


def gltf_parts(path: Path, folder: Path) -> list[Part]:
    with reading(path):
        document, scene, materials = _checked(path, folder)
        textures = Textures(document)
        coatings = {key: read_coating(document, textures, source) for key, source in materials.items()}
        batches: dict[Coating, list[Array]] = {}
        for node, primitive in scene.primitives():
            coating = coatings[primitive.get("material")]
            if len(triangles := scene.triangles(node, primitive, coating.coordinates)):
                batches.setdefault(coating, []).append(triangles)
        parts = _parts({coating: np.concatenate(batch) for coating, batch in batches.items()}) if batches else []
    if not parts:
        raise InputError(
            f"{path.name} shows nothing, as its triangles are transparent or have no area; export it again"
        )
    return parts


def _checked(path: Path, folder: Path) -> tuple[Document, Scene, dict[int | None, Json]]:
    """Also gives the materials that are drawn, of which None is the default one."""
    document = Document(path, folder)

    def limit(count: int, most: int, things: str) -> None:
        if count > most:
            raise InputError(f"{path.name} has {count:,} {things} and the limit is {most:,}; simplify it")

    check_required_extensions(document)
    scene = Scene(document)
    limit(scene.triangle_count(), MOST_TRIANGLES, "triangles")
    keys = dict.fromkeys(primitive.get("material") for _, primitive in scene.primitives())
    materials = {key: {} if key is None else document.entry("materials", key) for key in keys}
    check_extensions(document, list(materials.values()))
    if not materials:
        raise InputError(f"{path.name} has no triangles in its default scene; export it with its meshes")
    limit(len(materials), MOST_MATERIALS, "materials")
    uses = [
        use for owner in objects_in(list(materials.values())) for key, use in owner.items() if key.endswith("Texture")
    ]
    images = dict.fromkeys(image_of(document, use) for use in uses)
    limit(len(images), MOST_TEXTURES, "textures")
    for image in images:
        document.picture(image)
    return document, scene, materials


def _parts(coated: dict[Coating, Array]) -> list[Part]:
    """One for each material and opacity."""
    points = np.concatenate([triangles[..., POSITION].reshape(-1, 3) for triangles in coated.values()])
    grain = _CUTTING_GRAIN * float(lengths(np.ptp(points, axis=0)))
    holed = {coating for coating, triangles in coated.items() if varies(triangles, coating)}
    parts = []
    for coating, triangles in coated.items():
        pieces, opacities = cut(triangles, coating, grain, _SPARE_TRIANGLES // len(holed) if coating in holed else 0)
        parts += [_part(pieces[opacities == level], coating, int(level)) for level in np.unique(opacities) if level]
    return parts


def _part(triangles: Array, coating: Coating, opacity: int) -> Part:
    # Both sides of a face stop light, so a shell that faces inward would leave what it holds in the dark.
    inside_out = coating.material.one_sided and _faces_inward(triangles)
    material = replace(
        coating.material,
        color=as_rgb(_mean_color(triangles, coating)),
        opacity=opacity,
        casts_shadow=opacity == SOLID and not inside_out,
    )
    corners = np.ascontiguousarray(triangles.reshape(-1, UVS.stop), np.float32)
    _, firsts, faces = np.unique(corners.view(f"V{corners[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    vertices = corners[firsts]
    return Part(
        vertices=vertices[:, POSITION],
        faces=faces.reshape(-1, 3).astype(np.int32),
        normals=vertices[:, NORMAL],
        uvs=vertices[:, UVS][:, :2],
        material=material,
        paint=np.hstack([vertices[:, TINT], vertices[:, UVS]]),
    )


def _faces_inward(triangles: Array) -> bool:
    areas = area_vectors(triangles)
    is_closed = lengths(areas.sum(axis=0)) < 0.01 * lengths(areas).sum()
    outward = triangles[..., POSITION].mean(axis=1) - triangles[..., POSITION].mean(axis=(0, 1))
    return bool(is_closed and (outward * areas).sum() < -0.01 * (lengths(outward) * lengths(areas)).sum())


def _mean_color(triangles: Array, coating: Coating) -> Array:
    assert coating.material.layers
    layer, shares = coating.material.layers.color, lattice(3)
    texels = coating.base.at(shares @ triangles[..., UVS][..., :2])[..., :3]
    colors = (texels * layer.factor + layer.offset) * (shares @ triangles[..., TINT])
    return np.asarray(np.average(colors.mean(axis=1), axis=0, weights=lengths(area_vectors(triangles))))
