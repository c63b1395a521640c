"""The default scene of a glTF file as triangles in their places: morphed, skinned and instanced."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from scenegen.looks.gltf.document import Broken, Document, Json, extension, numbers
from scenegen.looks.gltf.textures import Coordinates
from scenegen.looks.shapes.mesh import Array, cross, lengths, unit

# Triangles are arrays of triangle x corner x these columns. UVS holds u and v for each layer.
POSITION, NORMAL, TINT, ALPHA, UVS = slice(0, 3), slice(3, 6), slice(6, 9), 9, slice(10, 18)
_LIST, _STRIP, _FAN = 4, 5, 6  # the lower modes are points and lines, which have no area


class Scene:
    """Making one reads only the JSON."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._joints: dict[int, Array] = {}
        # Each node comes after its parent.
        self._parents: dict[int, int | None] = {}
        nodes = document.json.get("nodes", [])
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [index for index in range(len(nodes)) if index not in children]
        queue: list[tuple[int, int | None]] = [(root, None) for root in roots]
        for index, parent in queue:
            if index in self._parents:
                raise Broken(f"nodes[{index}] has two parents")
            self._parents[index] = parent
            queue += [(child, index) for child in document.entry("nodes", index).get("children", ())]
        if len(self._parents) < len(nodes):
            raise Broken("a node is its own ancestor")
        if document.json.get("scenes") and nodes:
            roots = document.entry("scenes", document.json.get("scene", 0)).get("nodes", [])
        self._surfaces = [
            [primitive for primitive in mesh["primitives"] if self._count(primitive)]
            for mesh in document.json.get("meshes", ())
        ]
        self._drawn = [index for index in self._shown(roots) if "mesh" in nodes[index]]

    def _shown(self, roots: list[int]) -> Iterator[int]:
        tops, shown = set(roots), set()
        if not tops <= self._parents.keys():
            raise Broken("its scene refers to a node that is not there")
        for index, parent in self._parents.items():
            node = self._document.entry("nodes", index)
            if (index in tops or parent in shown) and extension(node, "KHR_node_visibility").get("visible", True):
                shown.add(index)
                yield index

    def _count(self, primitive: Json) -> int:
        if "POSITION" not in primitive["attributes"]:
            return 0
        corners = self._document.count(primitive.get("indices", primitive["attributes"]["POSITION"]))
        counts = {_LIST: corners // 3, _STRIP: corners - 2, _FAN: corners - 2}
        return max(counts.get(primitive.get("mode", _LIST), 0), 0)

    def _copies(self, node: Json) -> int:
        attributes = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
        return max(map(self._document.count, attributes.values()), default=1)

    def triangle_count(self) -> int:
        by_mesh = [sum(map(self._count, primitives)) for primitives in self._surfaces]
        nodes = [self._document.entry("nodes", index) for index in self._drawn]
        for node in nodes:
            self._document.entry("meshes", node["mesh"])
        return sum(by_mesh[node["mesh"]] * self._copies(node) for node in nodes)

    def primitives(self) -> Iterator[tuple[int, Json]]:
        """Each that is drawn, with its node."""
        for index in self._drawn:
            node = self._document.entry("nodes", index)
            if self._copies(node):
                yield from ((index, primitive) for primitive in self._surfaces[node["mesh"]])

    def triangles(self, index: int, primitive: Json, coordinates: Sequence[Coordinates | None]) -> Array:
        """With their corners anticlockwise from the front. Those with no area are left out."""
        node, faces = self._document.entry("nodes", index), self._faces(primitive)
        weights = (self._document.entry("meshes", node["mesh"]) | node).get("weights", ())
        self._document.spend(len(weights) + len(primitive["attributes"]))
        morphs = [pair for pair in zip(weights, primitive.get("targets", ()), strict=False) if pair[0]]

        def attribute(name: str) -> Array:
            values = self._document.array(primitive["attributes"][name], faces)
            for weight, target in morphs:
                if name in target:
                    change = self._document.array(target[name], faces)
                    values[..., : change.shape[-1]] += weight * change
            return values

        local = np.zeros((len(faces), 3, UVS.stop))
        local[..., POSITION], local[..., TINT], local[..., ALPHA] = attribute("POSITION"), 1, 1
        if "NORMAL" in primitive["attributes"]:
            local[..., NORMAL] = np.nan_to_num(attribute("NORMAL"), posinf=0, neginf=0)
        if "COLOR_0" in primitive["attributes"]:
            colors = attribute("COLOR_0").clip(0, 1)
            local[..., TINT.start : TINT.start + colors.shape[-1]] = colors
        for layer, wanted in enumerate(coordinates):
            if wanted and wanted.attribute in primitive["attributes"]:
                local[..., UVS][..., 2 * layer : 2 * layer + 2] = wanted.applied(attribute(wanted.attribute))
            elif wanted and layer == 0:
                raise Broken(f"a textured mesh has no {wanted.attribute}")
        if not np.isfinite(local).all():
            raise Broken("a mesh holds a value that is not a number")
        if "skin" in node and "JOINTS_0" in primitive["attributes"]:
            return _placed(local, self._skinning(node["skin"], primitive["attributes"], faces)[None])
        return _placed(local, (self._worlds[index] @ self._instances(node))[:, None, None])

    def _faces(self, primitive: Json) -> Array:
        first = np.arange(self._count(primitive))
        mode, odd = primitive.get("mode", _LIST), first % 2
        if mode == _LIST:
            faces = 3 * first[:, None] + np.arange(3)
        elif mode == _STRIP:
            faces = np.stack([first, first + 1 + odd, first + 2 - odd], axis=1)
        else:
            faces = np.stack([first + 1, first + 2, 0 * first], axis=1)
        if "indices" in primitive:
            return self._document.array(primitive["indices"], faces)[..., 0].astype(int)
        return faces

    @cached_property
    def _worlds(self) -> dict[int | None, Array]:
        worlds: dict[int | None, Array] = {None: np.eye(4)}
        for index, parent in self._parents.items():
            node = self._document.entry("nodes", index)
            if "matrix" in node:
                local = numbers(node, "matrix", np.eye(4).ravel()).reshape(4, 4).T
            else:
                local = _composed(*(numbers(node, key, default)[None] for key, default in _AT_REST.items()))[0]
            worlds[index] = worlds[parent] @ local
        return worlds

    def _instances(self, node: Json) -> Array:
        attributes = extension(node, "EXT_mesh_gpu_instancing").get("attributes")
        if not attributes:
            return np.eye(4)[None]
        rows = np.arange(self._copies(node))
        given = {
            key: self._document.array(attributes[key.upper()], rows) for key in _AT_REST if key.upper() in attributes
        }
        return _composed(*(given.get(key, np.tile(rest, (len(rows), 1))) for key, rest in _AT_REST.items()))

    def _skinning(self, index: int, attributes: Json, faces: Array) -> Array:
        """A matrix for each corner. It stands in for that of the mesh's node."""
        if index not in self._joints:
            skin = self._document.entry("skins", index)
            joints = np.array([self._worlds[joint] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                inverses = self._document.array(skin["inverseBindMatrices"], np.arange(len(joints)))
                joints = joints @ inverses.reshape(-1, 4, 4).swapaxes(1, 2)
            self._joints[index] = joints
        matrices = np.zeros((*faces.shape, 4, 4))
        for name in attributes:
            if name.startswith("JOINTS_"):
                self._document.spend(matrices.size)
                weights = self._document.array(attributes[name.replace("JOINTS", "WEIGHTS")], faces)
                chosen = np.where(weights > 0, self._document.array(attributes[name], faces), 0).astype(int)
                matrices += np.einsum("fcj,fcjxy->fcxy", weights, self._joints[index][chosen])
        total = matrices[..., 3:, 3:]  # of the weights, which exporters round
        return np.where(total > 0, matrices / np.maximum(total, 1e-9), np.eye(4))


_AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


def _composed(translations: Array, rotations: Array, scales: Array) -> Array:
    """Matrices that scale, then turn by a quaternion, then shift."""
    quaternions = rotations / np.maximum(lengths(rotations), 1e-30)[:, None]
    axis, real = quaternions[:, None, :3], quaternions[:, None, 3:]
    twist = 2 * cross(axis, np.eye(3))
    turned_axes = np.eye(3) + real * twist + cross(axis, twist)
    matrices = np.tile(np.eye(4), (len(scales), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turned_axes.swapaxes(1, 2) * scales[:, None], translations
    return matrices


def _placed(local: Array, matrices: Array) -> Array:
    """`matrices` are copy x triangle x corner x 4 x 4, where the middle two may be one for all."""
    placed = np.repeat(local[None], len(matrices), axis=0)
    linear = matrices[..., :3, :3]
    placed[..., POSITION] = (linear * local[..., None, POSITION]).sum(axis=-1) + matrices[..., :3, 3]
    cofactors = cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])  # unlike an inverse, these always exist
    mirrors = (cofactors[..., 0, :] * linear[..., 0, :]).sum(axis=-1, keepdims=True) < 0
    placed[..., NORMAL] = (cofactors * local[..., None, NORMAL]).sum(axis=-1) * np.where(mirrors, -1, 1)
    placed = np.where(mirrors[:, :, :1], placed[:, :, ::-1], placed).reshape(-1, 3, UVS.stop)
    placed = placed[lengths(area_vectors(placed)) > 0]
    normals = np.where(
        placed[..., NORMAL].any(axis=-1, keepdims=True), placed[..., NORMAL], area_vectors(placed)[:, None]
    )
    placed[..., NORMAL] = unit(normals / np.abs(normals).max(axis=-1, keepdims=True))
    return placed


def area_vectors(triangles: Array) -> Array:
    """Out of the front of each, and as long as twice its area."""
    first, second, third = triangles[..., POSITION].swapaxes(0, 1)
    return cross(second - first, third - first)
