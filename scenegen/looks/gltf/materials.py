"""A glTF material, with its extensions, in the renderer's terms."""

from dataclasses import dataclass, replace

import numpy as np

from ontology.records import InputError
from scenegen.geometry.model import SOLID, Layer, Layers, Material
from scenegen.looks.files import DRAWN_PIXELS
from scenegen.looks.gltf.document import Document, Json, extension, numbers
from scenegen.looks.gltf.textures import Coordinates, Texture, Textures
from scenegen.looks.materials.colors import as_rgb
from scenegen.looks.shapes.mesh import Array, stack

_PLAIN_MIRRORING = 0.04  # the share of light that a non-metal mirrors head on, unless an extension says otherwise
_SHEEN_SHARE = 0.2  # of a sheen's colour that shows, averaged over all angles
_FAINTEST = 0.02  # the least alpha that is drawn
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"


@dataclass(frozen=True, eq=False)
class Coating:
    """A material before it meets its triangles, whose texture coordinates and alphas decide where it is solid."""

    material: Material
    coordinates: tuple[Coordinates | None, ...]  # for each layer
    base: Texture
    alpha: float | None  # None where alphas are ignored
    cutoff: float | None  # None where they blend
    clearness: float  # of glass

    def opacities(self, alphas: Array) -> Array:
        """In quarters, from the products of the texture's and the vertices' alphas."""
        alphas = np.ones_like(alphas) if self.alpha is None else alphas * self.alpha
        if self.cutoff is not None:
            alphas = (alphas >= self.cutoff) * 1.0
        return np.where(alphas < _FAINTEST, 0, np.round(SOLID * alphas * (1 - self.clearness)).clip(1, SOLID))


def read_coating(document: Document, textures: Textures, source: Json) -> Coating:
    def effect(name: str, key: str, default: float, channel: int) -> float:
        """An extension's factor, times the mean of its texture."""
        settings = extension(source, f"KHR_materials_{name}")
        return float(
            numbers(settings, f"{key}Factor", default) * textures.get(settings, f"{key}Texture").mean()[channel]
        )

    def effect_color(name: str, default: float) -> Array:
        settings = extension(source, f"KHR_materials_{name}")
        texture = textures.get(settings, f"{name}ColorTexture", srgb=True)
        return np.asarray(numbers(settings, f"{name}ColorFactor", (default,) * 3) * texture.mean()[:3])

    if _SPECULAR_GLOSSINESS in source.get("extensions", {}):
        base, factor, gloss, roughness, metallic = _from_specular(document, textures, source)
    else:
        pbr = source.get("pbrMetallicRoughness", {})
        base, gloss = textures.get(pbr, "baseColorTexture", srgb=True), textures.get(pbr, "metallicRoughnessTexture")
        factor = numbers(pbr, "baseColorFactor", (1, 1, 1, 1)).clip(0, 1)
        roughness, metallic = (float(numbers(pbr, f"{key}Factor", 1).clip(0, 1)) for key in ("roughness", "metallic"))
    non_metal = 1 - metallic * gloss.mean()[2]
    glass = non_metal * effect("transmission", "transmission", 0, 0)
    color = factor[:3] * (1 - glass + glass * _through_volume(extension(source, "KHR_materials_volume")))

    # The renderer's non-metals all mirror alike: more than that adds to the colour, and less is drawn as rougher.
    ior = numbers(extension(source, "KHR_materials_ior"), "ior", 1.5)
    mirrored = (((ior - 1) / (ior + 1)) ** 2 * effect_color("specular", 1)).clip(0, 1) * effect(
        "specular", "specular", 1, 3
    )
    extra = non_metal * (mirrored - _PLAIN_MIRRORING).clip(0)
    dulled = non_metal * (1 - min(mirrored.max() / _PLAIN_MIRRORING, 1))
    coat = min(effect("clearcoat", "clearcoat", 0, 0), 1)
    own_share = (1 - dulled) * (1 - coat)
    added_roughness = dulled * (1 - coat) + coat * effect("clearcoat", "clearcoatRoughness", 0, 1)
    sheen = effect_color("sheen", 0).clip(0, 1)
    added = extra + _SHEEN_SHARE * sheen

    glow, relief = textures.get(source, "emissiveTexture", srgb=True), textures.get(source, "normalTexture")
    strength = numbers(extension(source, "KHR_materials_emissive_strength"), "emissiveStrength", 1).clip(0, 1000)
    emission = numbers(source, "emissiveFactor", (0, 0, 0)).clip(0, 1) * strength
    depth = float(numbers(source.get("normalTexture", {}), "scale", 1))
    layers = Layers(
        color=Layer(base.colors, as_rgb(color * max(1 - added.max(), 0)), as_rgb(added), base.wraps),
        glow=Layer(glow.colors, as_rgb(emission), wraps=glow.wraps),
        gloss=Layer(gloss.colors, (0, roughness * own_share, metallic), (sheen.max(), added_roughness, 0), gloss.wraps),
        normal=Layer(relief.colors, (2 * depth, 2 * depth, 2), (-depth, -depth, -1), relief.wraps),
    )
    unlit = "KHR_materials_unlit" in source.get("extensions", {})
    mode = source.get("alphaMode", "OPAQUE")
    return Coating(
        material=Material(layers=layers, unlit=unlit, one_sided=not source.get("doubleSided", False)),
        coordinates=tuple(texture.coordinates for texture in (base, glow, gloss, relief)),
        base=base,
        alpha={"OPAQUE": None, "MASK": factor[3], "BLEND": factor[3]}[mode],
        cutoff=float(numbers(source, "alphaCutoff", 0.5)) if mode == "MASK" else None,
        # What tinted glass does not let through in every colour is drawn as its surface, so that it keeps its hue.
        clearness=float(glass * (color * base.mean()[:3]).min()),
    )


def _through_volume(volume: Json) -> Array:
    """The colour that white light has after crossing it."""
    if "attenuationDistance" not in volume:
        return np.ones(3)
    crossings = numbers(volume, "thicknessFactor", 0) / numbers(volume, "attenuationDistance", 1).clip(1e-9)
    # A thickness is the greatest that light meets, so more than one crossing would blacken the thin parts.
    return np.asarray(numbers(volume, "attenuationColor", (1, 1, 1)).clip(0, 1) ** crossings.clip(0, 1))


def _from_specular(
    document: Document, textures: Textures, source: Json
) -> tuple[Texture, Array, Texture, float, float]:
    """Base texture and factor, gloss texture, roughness and metalness of the older kind of material."""
    settings = extension(source, _SPECULAR_GLOSSINESS)
    pair = [textures.get(settings, key, srgb=True) for key in ("diffuseTexture", "specularGlossinessTexture")]
    present = [texture for texture in pair if texture.coordinates]
    if len({(texture.coordinates, texture.wraps) for texture in present}) > 1:
        raise InputError(
            f"{document.name} uses {_SPECULAR_GLOSSINESS} with textures that are laid on differently; "
            "export it with metallic-roughness materials"
        )
    side = DRAWN_PIXELS if present else 1
    document.spend(8 * side * side)
    centres = (np.arange(side) + 0.5) / side
    diffuse, shiny = (texture.at(stack(centres, centres[:, None])) for texture in pair)
    diffuse = diffuse * numbers(settings, "diffuseFactor", (1, 1, 1, 1)).clip(0, 1)
    specular = shiny[..., :3] * numbers(settings, "specularFactor", (1, 1, 1)).clip(0, 1)
    roughness = 1 - shiny[..., 3] * numbers(settings, "glossinessFactor", 1).clip(0, 1)
    peak = specular.max(axis=-1, keepdims=True)
    extra = (specular - _PLAIN_MIRRORING).clip(0) / (1 - _PLAIN_MIRRORING)
    matte = diffuse[..., :3] * (1 - peak) / (1 - _PLAIN_MIRRORING)
    colors = (matte + extra).clip(0, 1)
    metallic = extra.max(axis=-1) / np.maximum(extra.max(axis=-1) + matte.max(axis=-1), 1e-9)
    if not present:
        return Texture(), np.append(colors, diffuse[..., 3]), Texture(), roughness.item(), metallic.item()
    base = replace(present[0], colors=colors.astype(np.float32), alphas=diffuse[..., 3].astype(np.float32))
    return base, np.ones(4), replace(base, colors=stack(0, roughness, metallic).astype(np.float32)), 1, 1
