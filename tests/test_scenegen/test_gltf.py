"""glTF files, written here byte by byte, are drawn as the specification says or refused in one line."""

import base64
import copy
import io
import json
import math
import random
import struct

import numpy as np
import pytest
from folders import ROOT
from PIL import Image

from ontology.records import InputError
from scenegen.geometry.world import Body, World
from scenegen.looks.gltf import check_gltf, gltf_parts
from scenegen.looks.shapes.mesh import bounds, grounded
from scenegen.rendering.render import portrait
from scenegen.views.lens import aimed_camera
from scenegen.views.raster import Film, rasterize

SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
UPRIGHT = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])  # glTF's v runs downward
COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
R, G, B, W = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]  # about z


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def matte(color=(1, 1, 1, 1), texture=None, **more):
    pbr = {"baseColorFactor": color, "metallicFactor": 0} | ({"baseColorTexture": texture} if texture else {})
    return {"pbrMetallicRoughness": pbr} | more


RED, BLUE = matte((1, 0, 0, 1)), matte((0, 0, 1, 1))


class File:
    def __init__(self, folder):
        self.folder, self.data = folder, b""
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}

    def add(self, kind, entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        start = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)} | more)

    def accessor(self, values, kind="f4", **more):
        values = np.array(values, kind).reshape(len(values), -1)
        shape = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        entry = {"bufferView": self.view(values.tobytes()), "componentType": COMPONENTS[kind], "type": shape}
        return self.add("accessors", entry | {"count": len(values)} | more)

    def texture(self, rows, form="PNG", magFilter=9728, **sampler):
        stream = io.BytesIO()
        Image.fromarray(np.array(rows, np.uint8)).save(stream, form, lossless=True)
        source = {"source": self.add("images", {"bufferView": self.view(stream.getvalue())})}
        texture = {"extensions": {"EXT_texture_webp": source}} if form == "WEBP" else source
        sampler = self.add("samplers", sampler | {"magFilter": magFilter})
        return {"index": self.add("textures", texture | {"sampler": sampler})}

    def square(self, material=None, node=None, primitive=None, indices=(0, 1, 2, 0, 2, 3), **attributes):
        """A metre wide, facing +z. Attributes are values or accessors. Returns its node."""
        attributes = {"POSITION": SQUARE, "TEXCOORD_0": UPRIGHT} | attributes
        made = {
            "attributes": {
                name: each if isinstance(each, int) else self.accessor(each) for name, each in attributes.items()
            }
        }
        made |= {"indices": self.accessor(indices, "u1")} if indices else {}
        made |= {} if material is None else {"material": self.add("materials", copy.deepcopy(material))}
        mesh = self.add("meshes", {"primitives": [made | (primitive or {})]})
        self.json["scenes"][0]["nodes"].append(self.add("nodes", {"mesh": mesh} | (node or {})))
        return self.json["nodes"][-1]

    def write(self):
        buffers = [{"byteLength": len(self.data), "uri": data_uri(self.data)}]
        (self.folder / "a.gltf").write_text(json.dumps({"buffers": buffers} | self.json))
        return self.folder / "a.gltf"

    def parts(self):
        return gltf_parts(self.write(), self.folder)

    def extent(self):
        return pytest.approx(np.concatenate(bounds(self.parts())).tolist(), abs=1e-4)

    def mask(self, behind=False):
        """Of the square metre from the origin, seen head on."""
        camera = aimed_camera((0.5, 0.5, -50 if behind else 50), 0 if behind else 180, 0, math.degrees(1 / 50))
        return rasterize(World([Body(tuple(self.parts()))]), camera, Film.of(camera, 100, 100))[0] >= 0

    def pixels(self):
        """At the middles of the square's quarters: top left, top right, bottom left, bottom right."""
        picture = np.asarray(portrait(grounded(self.parts()), 32), int)
        return picture[[9, 9, 22, 22], [9, 22, 9, 22]]

    def colors(self):
        names = {(1, 0, 0): "R", (0, 1, 0): "G", (0, 0, 1): "B", (1, 1, 1): "W"}
        return "".join(
            names.get(tuple(pixel > 0.6 * pixel.max()), "?") if pixel.max() > 90 else "K" for pixel in self.pixels()
        )

    def refusal(self):
        with pytest.raises(InputError, match=r"a\.gltf") as caught:
            self.parts()
        assert "\n" not in str(caught.value)
        return str(caught.value)


@pytest.fixture
def file(tmp_path):
    return File(tmp_path)


def test_only_the_default_scene_and_its_visible_nodes_are_drawn(file):
    file.square(BLUE, {"translation": [5, 0, 0]})
    file.square(RED, {"children": [2]})
    file.square(BLUE, {"extensions": {"KHR_node_visibility": {"visible": False}}, "children": [3]})
    file.square(BLUE, {"translation": [0, 5, 0]})
    file.json |= {"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}
    assert (file.colors(), file.extent()) == ("RRRR", [0, 0, 0, 1, 1, 0])


def test_a_node_scales_turns_and_shifts_inside_its_parents_matrix(file):
    file.square(RED, {"scale": [2, 1, 1], "rotation": QUARTER_TURN, "translation": [0, 0, 3]})
    shear = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]
    file.json["scenes"] = [{"nodes": [file.add("nodes", {"matrix": shear, "children": [0]})]}]
    assert file.extent() == [9, 0, 3, 12, 2, 3]


def test_a_mirrored_node_keeps_its_front_and_one_scaled_to_nothing_is_gone(file):
    file.square(matte(texture=file.texture([[R, G]])), {"scale": [-1, 1, 1]})
    file.square(BLUE, {"scale": [0, 0, 0], "translation": [9, 9, 9]})
    assert (file.colors(), file.extent()) == ("GRGR", [-1, 0, 0, 0, 1, 0])


def test_normals_follow_a_stretch_and_are_flat_where_there_are_none(file):
    file.square(RED, {"scale": [-2, 1, 1]}, NORMAL=[(0.6, 0, 0.8)] * 4)
    file.square(BLUE, POSITION=[*SQUARE[:3], (0, 1, 0.1)])
    stretched, folded = file.parts()
    assert stretched.normals == pytest.approx(np.tile((-0.3, 0, 0.8), (4, 1)) / math.hypot(0.3, 0.8))
    assert folded.normals[folded.faces[0]] == pytest.approx(np.tile((0, 0, 1), (3, 1)))


def test_instances_are_placed_inside_their_node_and_counted(file):
    attributes = {
        "TRANSLATION": file.accessor([(0, 0, 0), (2, 0, 0), (6, 0, 0)]),
        "ROTATION": file.accessor([(0, 0, 0, 127), (0, 0, 0, 127), (0, 0, 90, 90)], "i1", normalized=True),
        "SCALE": file.accessor([(1, 1, 1), (1, 1, 1), (3, 1, 1)]),
    }
    file.square(RED, {"scale": [2, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
    assert (len(file.parts()[0].faces), file.extent()) == (6, [0, 0, 0, 12, 3, 0])
    file.json["accessors"][0]["count"] = 10**9
    assert "2,000,000,000 triangles" in file.refusal()


@pytest.mark.parametrize(("mode", "order"), [(4, (0, 1, 2, 0, 2, 3)), (5, (0, 1, 3, 2)), (6, (0, 1, 2, 3))])
@pytest.mark.parametrize("indexed", [True, False])
def test_lists_strips_and_fans_fill_the_square_from_the_front(file, mode, order, indexed):
    corners = SQUARE if indexed else [SQUARE[index] for index in order]
    file.square(RED, primitive={"mode": mode}, indices=order if indexed else None, POSITION=corners)
    assert file.mask().all()


def test_interleaved_quantized_and_sparse_accessors(file):
    rows = b"".join(struct.pack("<4B4h", 255, 0, 0, 0, -32768 * x, 32767 * y, 0, 0) for x, y, _ in SQUARE)
    shared = {"bufferView": file.view(rows, byteStride=12), "count": 4, "type": "VEC3", "normalized": True}
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\x09\x02"), "byteOffset": 1, "componentType": 5121},
        "values": {"bufferView": file.view(struct.pack("<3h", -32768, 32767, 32767))},
    }
    file.square(
        matte(),
        POSITION=file.add("accessors", shared | {"componentType": 5122, "byteOffset": 4, "sparse": sparse}),
        COLOR_0=file.add("accessors", shared | {"componentType": 5121}),
    )
    assert file.extent() == [-1, 0, 0, 0, 1, 1]
    assert file.parts()[0].material.color == pytest.approx((1, 0, 0))


def test_morph_weights_come_from_the_node_or_else_the_mesh(file):
    target = {"POSITION": file.accessor([(0, 0, 2)] * 4), "COLOR_0": file.accessor([(0, -2, -2)] * 4)}
    node = file.square(matte(), primitive={"targets": [target]}, COLOR_0=[(1, 1, 1, 1)] * 4)
    assert (file.extent(), file.colors()) == ([0, 0, 0, 1, 1, 0], "WWWW")
    file.json["meshes"][0]["weights"] = [0.5]
    assert (file.extent(), file.colors()) == ([0, 0, 1, 1, 1, 1], "RRRR")
    node["weights"] = [2]
    assert file.extent() == [0, 0, 4, 1, 1, 4]


def test_a_skin_follows_its_joints_and_not_its_node(file):
    joints = [file.add("nodes", {"children": [1]}), file.add("nodes", {"translation": [0, 5, 0]})]
    lowered = np.eye(4)
    lowered[3, 1] = -1
    skin = file.add("skins", {"joints": joints, "inverseBindMatrices": file.accessor([np.eye(4), lowered])})
    weights = [(1, 0, 0, 0)] * 2 + [(0.5, 0.5, 0, 0)] * 2
    file.square(
        RED, {"skin": skin, "scale": [9, 9, 9]}, JOINTS_0=file.accessor([(0, 1, 0, 0)] * 4, "u1"), WEIGHTS_0=weights
    )
    assert file.extent() == [0, 0, 0, 1, 3, 0]


@pytest.mark.parametrize("material", [None, {}, matte()])
def test_vertex_colours_show_with_any_material_or_none(file, material):
    file.square(material, COLOR_0=[(1, 0, 0), (0, 0, 1), (0, 0, 1), (1, 0, 0)])
    assert np.sign(file.pixels() @ (1, 0, -1)).tolist() == [1, -1, 1, -1]
    assert file.pixels()[:, 1].max() < 40 and file.pixels().max(axis=1).min() > 150


def test_factor_texture_and_vertex_colour_multiply_in_linear_light(file):
    grey = file.texture([[(188, 188, 188, 255)]])  # a half, in sRGB
    unlit = matte((1, 0.5, 0.5, 1), grey, extensions={"KHR_materials_unlit": {}})
    file.square(unlit, COLOR_0=[(1, 1, 0.5)] * 4)
    assert file.pixels() == pytest.approx(np.tile((188, 137, 99), (4, 1)), abs=5)


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ({}, "RGBW"),
        ({"texCoord": 1}, "WBGR"),
        ({"extensions": {"KHR_texture_transform": {"texCoord": 1}}}, "WBGR"),
        ({"extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [0.5, 1]}}}, "GGWW"),
        ({"extensions": {"KHR_texture_transform": {"offset": [0, 1], "rotation": math.pi / 2}}}, "BRWG"),
    ],
)
def test_texture_coordinate_sets_and_transforms(file, use, expected):
    file.square(matte(texture=file.texture([[R, G], [B, W]]) | use), TEXCOORD_1=1 - UPRIGHT)
    assert file.colors() == expected


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [({}, "RGBW"), ({"wrapS": 33071}, "GGWW"), ({"wrapT": 33071}, "RGRG"), ({"wrapS": 33648, "wrapT": 33648}, "WBGR")],
)
def test_wrap_modes(file, sampler, expected):
    file.square(matte(texture=file.texture([[R, G], [B, W]], **sampler)), TEXCOORD_0=UPRIGHT + np.array([1, -1]))
    assert file.colors() == expected


@pytest.mark.parametrize(("form", "u", "filter"), [("PNG", 0.5, 9729), ("PNG", 0.36, 9728), ("WEBP", 0.5, 9729)])
def test_a_palette_gives_pure_colours(file, form, u, filter):
    file.square(matte(texture=file.texture([[W, R, W]], form, filter)), TEXCOORD_0=[(u, 0.5)] * 4)
    assert file.colors() == "RRRR" and file.pixels()[:, 1].max() < 50


def test_an_opaque_material_ignores_alpha_even_in_a_texture_that_is_scaled_down(file):
    file.square(matte((1, 1, 1, 0), file.texture(np.full((2, 1024, 4), (255, 0, 0, 0)))))
    assert file.colors() == "RRRR"


@pytest.mark.parametrize("mode", ["MASK", "BLEND"])
def test_a_hole_in_a_texture_is_one_in_the_mask_and_the_picture(file, mode):
    texels = np.full((10, 10, 4), B)
    texels[1:4, 1:4, 3] = 0
    file.square(matte(texture=file.texture(texels), alphaMode=mode))
    assert np.mean(file.mask() != np.kron(texels[..., 3] > 0, np.ones((10, 10)))) < 0.005
    file.square(RED, {"translation": [0, 0, -0.02]})
    assert file.colors() == "RBBB"


def test_the_cutoff_meets_factor_times_vertex_alpha(file):
    file.square(matte((1, 0, 0, 0.5), alphaMode="MASK", alphaCutoff=0.4), COLOR_0=[(1, 1, 1, x) for x, _, _ in SQUARE])
    assert file.mask().mean() == pytest.approx(0.2, abs=0.01)
    file.json["materials"][0]["alphaCutoff"] = 0.6
    assert "shows nothing" in file.refusal()


def test_a_blended_surface_shows_what_is_behind_it_and_counts_in_the_mask(file):
    file.square(matte((0, 0, 1, 0.5), alphaMode="BLEND"))
    assert file.mask().all()
    file.square(RED, {"translation": [0, 0, -0.02]})
    red, green, blue = file.pixels().mean(axis=0)
    assert red == pytest.approx(blue, abs=25) and red > green + 80


@pytest.mark.parametrize(("volume", "expected"), [({}, "R"), ({"attenuationColor": [0, 0, 1]}, "B")])
def test_clear_glass_shows_what_is_behind_it_and_tinted_glass_its_tint(file, volume, expected):
    volume = volume | {"thicknessFactor": 1, "attenuationDistance": 1}
    file.square(
        matte(extensions={"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": volume})
    )
    file.square(RED, {"translation": [0, 0, -0.02]})
    assert file.colors() == expected * 4


@pytest.mark.parametrize("double", [True, False])
def test_only_a_double_sided_material_has_a_back(file, double):
    file.square(RED | {"doubleSided": double})
    assert (file.mask().mean(), file.mask(behind=True).mean()) == (1, double)


def test_an_outline_shell_neither_hides_nor_darkens_what_it_holds(file):
    file.square(RED)
    tips = [(0.5, 1.6, 0), (0.5, -0.6, 0), (1.6, 0.5, 0), (0.5, 0.5, 0.6), (-0.6, 0.5, 0), (0.5, 0.5, -0.6)]
    inward = [corner for at in range(4) for corner in (0, 2 + at, 2 + (at + 1) % 4, 1, 2 + (at + 1) % 4, 2 + at)]
    file.square(BLUE, indices=inward, POSITION=tips)
    red, _, blue = np.asarray(portrait(grounded(file.parts()), 32))[15, 16]
    assert red > 150 and blue < 60


def test_a_glow_has_its_own_texture_coordinates_and_strength(file):
    glow = {"emissiveFactor": [0.01] * 3, "emissiveTexture": file.texture([[R, G]]) | {"texCoord": 1}}
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 60}}
    file.square(matte(texture=file.texture([[(0, 0, 0, 255)]]), extensions=strength, **glow), TEXCOORD_1=1 - UPRIGHT)
    assert file.colors() == "GRGR"


@pytest.mark.parametrize(("toward", "away"), [((128, 218, 218), (128, 37, 218)), ((37, 128, 218), (218, 128, 218))])
def test_a_normal_map_turns_a_surface_to_the_light_at_the_upper_left(file, toward, away):
    file.square(matte((0.5, 0.5, 0.5, 1), normalTexture=file.texture([[toward, away], [away, toward]])))
    first, second, third, fourth = file.pixels().mean(axis=1)
    assert min(first, fourth) > max(second, third) + 5


def test_metal_is_only_where_its_map_says(file):
    gloss = file.texture([[(0, 20, 255), (0, 255, 0)]])
    file.square({"pbrMetallicRoughness": {"metallicRoughnessTexture": gloss}})
    mirror, paint = file.pixels()[:2].mean(axis=1)
    assert mirror < paint - 15  # it shows the grey floor


@pytest.mark.parametrize(
    "settings",
    [
        {"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0, 0]},
        {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0, 0]},
        {"diffuseTexture": {"index": 0}, "specularFactor": [0.04] * 3},
        {"specularGlossinessTexture": {"index": 0}},
    ],
)
def test_specular_glossiness_replaces_the_plain_material(file, settings):
    file.texture([[R]])
    file.square(BLUE | {"extensions": {"KHR_materials_pbrSpecularGlossiness": settings}})
    assert file.colors() == "RRRR"


def test_velvet_takes_the_colour_of_its_sheen(file):
    file.square(matte((0, 0, 0, 1), extensions={"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0]}}))
    assert file.colors() == "RRRR"


def test_what_exporters_add_unasked_changes_nothing(file):
    file.square(RED)
    plain = file.pixels()
    names = ("specular", "ior", "clearcoat", "sheen", "transmission", "volume", "iridescence", "anisotropy")
    file.json["materials"][0] |= {"extensions": {f"KHR_materials_{name}": {} for name in names}}
    file.json["nodes"][0] |= {"extensions": {"KHR_lights_punctual": {"light": 0}}, "extras": {"extensions": {"a": {}}}}
    file.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": []}}
    file.json |= {"extensionsUsed": ["ACME_notes"], "extensions": {"ACME_notes": {}}}
    assert file.pixels() == pytest.approx(plain, abs=1)


@pytest.mark.parametrize(
    ("kind", "name", "settings"),
    [
        ("materials", "KHR_materials_iridescence", {"iridescenceFactor": 1}),
        ("materials", "KHR_materials_diffuse_transmission", {"diffuseTransmissionFactor": 0.5}),
        ("materials", "ACME_paint", {}),
        ("nodes", "ACME_billboard", {}),
        ("textures", "KHR_texture_basisu", {"source": 0}),
    ],
)
def test_an_extension_that_is_not_drawn_is_refused_by_name_though_not_required(file, kind, name, settings):
    file.square(matte(texture=file.texture([[R]])))
    file.json[kind][0]["extensions"] = {name: settings}
    file.json[kind][0].pop("source", None)
    with pytest.raises(InputError, match=name):
        check_gltf(file.write(), file.folder)


def test_compression_is_refused_unless_the_plain_data_is_there_too(file):
    file.square(RED, primitive={"extensions": {"KHR_draco_mesh_compression": {"bufferView": 0}}})
    assert file.mask().all()
    del file.json["accessors"][0]["bufferView"]
    assert "KHR_draco_mesh_compression; export it without compression" in file.refusal()


def test_a_glb_and_a_gltf_with_a_byte_order_mark_and_escaped_names_are_read(file):
    file.square(RED)
    text = json.dumps(file.json | {"buffers": [{"byteLength": len(file.data)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(file.data), b"BIN\0") + file.data
    (file.folder / "a.glb").write_bytes(struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks)
    (file.folder / "é 1.bin").write_bytes(file.data)
    (file.folder / "b.gltf").write_text(json.dumps(file.json | {"buffers": [{"uri": "%C3%A9%201.bin"}]}), "utf-8-sig")
    for name in ("a.glb", "b.gltf"):
        assert gltf_parts(file.folder / name, file.folder)[0].material.color == pytest.approx((1, 0, 0))
    assert check_gltf(file.folder / "b.gltf", file.folder) == {"%C3%A9%201.bin": file.data}


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("nodes", {"children": [0]}, "its own ancestor"),
        ("nodes", {"mesh": -1}, "meshes[-1]"),
        ("nodes", {"scale": [1, 1]}, "scale is malformed"),
        ("nodes", {"scale": [1e40, 1, 1]}, "not a readable"),
        ("scenes", {"nodes": [7]}, "a node that is not there"),
        ("accessors", {"count": 3}, "past the end"),
        ("accessors", {"count": 10**10}, "unpacks to more than"),
        ("bufferViews", {"byteLength": 10**6}, "cut short"),
        ("materials", matte(texture={"index": 0, "texCoord": 1}), "no TEXCOORD_1"),
        ("meshes", {"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}, "no triangles"),
        ("asset", {"version": "1.0"}, "another version"),
        (None, {"extensionsRequired": ["ACME_paint"]}, "ACME_paint"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(file, kind, change, cause):
    file.square(RED)
    file.texture([[R]])
    (file.json if kind is None else file.json[kind] if kind == "asset" else file.json[kind][0]).update(change)
    assert cause in file.refusal()


def test_any_wrong_value_gives_a_model_or_one_line(file):
    file.square(matte(texture=file.texture([[R]]), emissiveFactor=[0, 0, 0]), {"scale": [1, 1, 1], "children": []})
    whole, rng, refused = file.json, random.Random(0), 0
    for _ in range(400):
        value = file.json = copy.deepcopy(whole)
        while value and isinstance(value, dict | list) and (value is file.json or rng.random() < 0.9):
            holder, key = value, rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value = holder[key]
        holder[key] = rng.choice([None, -1, 0, 10**30, 0.5, math.nan, "x", [], {}, [[]], True])
        try:
            assert all(np.isfinite(part.vertices).all() for part in file.parts())
        except InputError as error:
            refused += "\n" not in str(error)
    assert refused > 200


@pytest.mark.parametrize(
    ("name", "cubes"), [("instancing", 3), ("texture-transform", 1), ("vertex-colours-material", 1)]
)
def test_red_cubes_are_all_there_and_red(name, cubes):
    folder = ROOT / "tests/models"
    model = grounded(gltf_parts(folder / f"{name}.gltf", folder))
    red, green, blue = np.asarray(portrait(model, 32), int)[16, 16]
    assert sum(len(part.faces) for part in model) == 12 * cubes
    assert red > 150 and max(green, blue) < 60
