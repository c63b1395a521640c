"""Which extensions a model may use. One that could change its look is either drawn or refused."""

from collections.abc import Iterator
from typing import Any

from ontology.records import InputError
from scenegen.looks.gltf.document import Document, Json

_DRAWN = {
    *("EXT_mesh_gpu_instancing", "EXT_texture_webp", "KHR_mesh_quantization", "KHR_node_visibility"),
    *("KHR_materials_clearcoat", "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_sheen"),
    *("KHR_materials_pbrSpecularGlossiness", "KHR_materials_specular", "KHR_materials_transmission"),
    *("KHR_materials_unlit", "KHR_materials_volume", "KHR_texture_transform"),
}
# Notes, behaviour, lights and alternatives: nothing of the product as it stands in a store.
_BESIDE_THE_LOOK = {
    *("AGI_articulations", "AGI_stk_metadata", "EXT_instance_features", "EXT_lights_ies", "EXT_lights_image_based"),
    *("EXT_mesh_features", "EXT_mesh_manifold", "EXT_structural_metadata", "FB_geometry_metadata", "GODOT_single_root"),
    *("GRIFFEL_bim_data", "KHR_animation_pointer", "KHR_interactivity", "KHR_lights_punctual", "MSFT_lod"),
    *("KHR_materials_variants", "KHR_node_hoverability", "KHR_node_selectability", "KHR_xmp", "KHR_xmp_json_ld"),
}
# A file that does not require one of these holds the same data in plain form too.
_COMPRESSIONS = {
    *("EXT_meshopt_compression", "KHR_draco_mesh_compression", "KHR_meshopt_compression", "KHR_texture_basisu"),
    *("EXT_texture_astc", "EXT_texture_avif", "MSFT_texture_dds"),
}
# Not drawn, but without effect while this setting is zero, as it is by default.
_SWITCHES = {
    "KHR_materials_anisotropy": "anisotropyStrength",
    "KHR_materials_diffuse_transmission": "diffuseTransmissionFactor",
    "KHR_materials_dispersion": "dispersion",
    "KHR_materials_iridescence": "iridescenceFactor",
}
_HOLDERS = (
    "accessors",
    "buffers",
    "bufferViews",
    "images",
    "meshes",
    "nodes",
    "samplers",
    "scenes",
    "skins",
    "textures",
)


def check_extensions(document: Document, materials: list[Json]) -> None:
    """Goes by where extensions stand, since `extensionsUsed` may list too many or too few."""
    holders = [materials, *(document.json.get(kind) for kind in _HOLDERS)]
    for owner in objects_in(holders):
        for name, settings in owner.get("extensions", {}).items():
            if name in _COMPRESSIONS:
                if not _has_plain_copy(document, owner):
                    raise _refusal(document, name)
            elif name not in _DRAWN | _BESIDE_THE_LOOK and (name not in _SWITCHES or settings.get(_SWITCHES[name])):
                raise _refusal(document, name)


def check_required_extensions(document: Document) -> None:
    for name in document.json.get("extensionsRequired", ()):
        if name not in _DRAWN | _BESIDE_THE_LOOK | _SWITCHES.keys():
            raise _refusal(document, name)


def objects_in(value: Any) -> Iterator[Json]:
    """Every JSON object, apart from those in notes."""
    if isinstance(value, dict):
        yield value
        value = [inner for key, inner in value.items() if key != "extras" and key not in _BESIDE_THE_LOOK]
    if isinstance(value, list):
        for inner in value:
            yield from objects_in(inner)


def _has_plain_copy(document: Document, owner: Json) -> bool:
    if "attributes" in owner:
        return "bufferView" in document.entry("accessors", owner["attributes"]["POSITION"])
    is_stored = "byteLength" in owner and ("buffer" in owner or "uri" in owner)  # a view, or a buffer with data
    return is_stored or "source" in owner


def _refusal(document: Document, name: str) -> InputError:
    if name in _COMPRESSIONS:
        return InputError(f"{document.name} uses {name}; export it without compression")
    return InputError(
        f"{document.name} uses the extension {name[:80]!r}, which cannot be drawn; export it without that"
    )
