"""Cutting triangles along the edges in their alpha, so that a hole is one in masks, pictures and shadows alike."""

import math

import numpy as np

from scenegen.looks.gltf.materials import Coating
from scenegen.looks.gltf.scene import ALPHA, POSITION, UVS
from scenegen.looks.shapes.mesh import Array, lengths

_PROBES_PER_PIECE = 10  # in one round, for each piece that may be added
_FINEST_LATTICE = 128
# A triangle's four quarters, among its corners and then the middles of its sides.
_QUARTERS = [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]


def varies(triangles: Array, coating: Coating) -> bool:
    texels = np.ones(1) if coating.base.alphas is None else coating.base.alphas
    corners = triangles[..., ALPHA]
    least, most = coating.opacities(np.array([texels.min() * corners.min(), texels.max() * corners.max()]))
    return bool(least != most)


def cut(triangles: Array, coating: Coating, grain: float, spare: int) -> tuple[Array, Array]:
    """The pieces and their opacities. Cutting stops at sides of `grain`, or before it adds `spare` triangles."""
    whole, probes = [], _PROBES_PER_PIECE * spare
    while spare and len(triangles):
        steps = min(max(math.isqrt(2 * probes // len(triangles)), 2), _FINEST_LATTICE)
        found = _opacities(triangles, coating, lattice(steps))
        sides = lengths(triangles[..., POSITION] - triangles[:, [1, 2, 0], POSITION]).max(axis=1)
        mixed = (found.min(axis=1) != found.max(axis=1)) & (sides > grain)
        if 3 * mixed.sum() > spare:
            break
        spare -= 3 * int(mixed.sum())
        whole.append(triangles[~mixed])
        corners = triangles[mixed]
        points = np.concatenate([corners, (corners + corners[:, [1, 2, 0]]) / 2], axis=1)
        triangles = points[:, _QUARTERS].reshape(-1, *corners.shape[1:])
    pieces = np.concatenate([*whole, triangles])
    return pieces, _opacities(pieces, coating, lattice(1))[:, 0]


def lattice(steps: int) -> Array:
    """Points spread evenly inside a triangle, as shares of its corners. One step gives its centre."""
    first, second = np.triu_indices(steps)
    return np.asarray((np.stack([first, second - first, steps - 1 - second], axis=1) + 1 / 3) / steps)


def _opacities(triangles: Array, coating: Coating, shares: Array) -> Array:
    probed = np.einsum("pc,tcv->tpv", shares, triangles[..., [UVS.start, UVS.start + 1, ALPHA]])
    return coating.opacities(coating.base.at(probed[..., :2])[..., 3] * probed[..., 2])
