"""Pictures: surfaces under light, exposed for the products, denoised and toned."""

import math
from collections.abc import Sequence
from functools import cache

import mitsuba_oidn as oidn
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ontology.streams import stream_seed
from ontology.view import Camera
from scenegen.geometry.blocks import box
from scenegen.geometry.compiled import compiled
from scenegen.geometry.model import Floats, Ints, Material, Model
from scenegen.geometry.world import Body, Frame, Light, World
from scenegen.rendering.lighting import Lighting
from scenegen.rendering.surfaces import Points, empty_points, gather_surfaces, look_at_pixels
from scenegen.views.lens import aimed_camera
from scenegen.views.raster import Film, pixel_axes, rasterize

BAND_PIXELS = 16_000  # shaded at a time, so that their arrays stay in the processor's cache
SUBJECT_LIGHT = 0.8  # the mean light on products; at 1 a surface shows exactly its own colour
WHITE_BALANCE = 0.85  # how much of the light's tint on products is taken out
SHOULDER = 0.7  # below this, the tone curve changes nothing
_RAMP = np.linspace(0, 1, 4096)
SRGB = np.round(255 * np.where(_RAMP < 0.0031308, 12.92 * _RAMP, 1.055 * _RAMP ** (1 / 2.4) - 0.055)).astype(np.uint8)


class Renderer:
    """The world's first `subjects` bodies set the exposure. `cell` is the grain of bounced light, in metres."""

    def __init__(self, world: World, lights: Sequence[Light], subjects: int, cell: float, seed: int) -> None:
        self._world, self._subjects = world, subjects
        self._surfaces = gather_surfaces(world)
        self._lighting = Lighting(world, self._surfaces, lights, cell, np.random.default_rng(seed))

    def picture(self, camera: Camera, width: int, height: int, paths: int, seed: int) -> NDArray[np.uint8]:
        rng = np.random.default_rng(seed)
        film = Film.of(camera, 2 * width, 2 * height)
        seen, _ = rasterize(self._world, camera, film, see_through=True)
        per_column, per_row, corner = np.linalg.inv(pixel_axes(camera, film)).T
        albedo, normals, glow, tinted, gloss = np.zeros((5, width * height, 3), np.float32)
        rows = max(BAND_PIXELS // width, 1)
        for top in range(0, height, rows):
            band = slice(top * width, min(top + rows, height) * width)
            count = band.stop - band.start
            points, samples = empty_points(2 * count), seen[2 * top : 2 * (top + rows)]
            rays = np.array([per_column, per_row, corner + 2 * top * per_row])
            outputs = albedo[band], normals[band], glow[band], points
            look_at_pixels(self._surfaces, samples, camera.position, rays, 2 / film.focal, *outputs)
            for path in range(paths):
                half = slice(path % 2 * count, (path % 2 + 1) * count)
                choices = ((rng.random(count, np.float32) + path) / paths).astype(np.float32)  # paths share out lights
                chosen = Points(*(array[half] for array in points))  # type: ignore[arg-type]
                light, shine = self._lighting.shade(chosen, camera.position, choices, rng)
                tinted[band] += light
                gloss[band] += shine
        exposure = self._exposure(seen[::4, ::4], tinted.reshape(height, width, 3)[::2, ::2])
        color = (albedo * tinted + gloss) * exposure + glow
        clean = oidn.denoise(
            *(image.reshape(height, width, 3) for image in (color, np.minimum(albedo + glow, 1), normals)),
            hdr=True,
            clean_aux=True,
            input_scale=1.0,
            quality=oidn.Quality.Fast,
            device=_denoiser(),
        )
        return _tone(clean, SRGB)

    def _exposure(self, seen: Ints, light: Floats) -> Floats:
        """A subject counts by the root of its area, so that one bright thing nearby does not darken the rest."""
        bodies = self._world.owners[seen].ravel() + 1
        weights = np.where(bodies <= self._subjects, 1 / np.sqrt(np.bincount(bodies)[bodies]), 1e-9)
        level = np.array([np.average(light[..., channel].ravel(), weights=weights) for channel in range(3)]) + 1e-9
        return np.asarray(SUBJECT_LIGHT / level.mean() * (level.mean() / level) ** WHITE_BALANCE, np.float32)


@cache
def _denoiser() -> oidn.Device:
    device = oidn.Device(oidn.DeviceType.CPU)
    device.num_threads = 1  # workers are processes, one to a core
    return device


@compiled
def _tone(color: Floats, srgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Bright colours are dimmed as a whole, which keeps their hue; only glare fades to white."""
    picture = np.empty(color.shape, np.uint8)
    for y in range(color.shape[0]):
        for x in range(color.shape[1]):
            peak = max(color[y, x, 0], color[y, x, 1], color[y, x, 2]) * 1.0
            gain, white = 1.0, 0.0
            if peak > SHOULDER:
                toned = 1 - (1 - SHOULDER) ** 2 / (peak + 1 - 2 * SHOULDER)
                glare = 1 - 1 / (1 + 0.12 * (peak - toned) ** 2)
                gain, white = toned / peak * (1 - glare), toned * glare
            for channel in range(3):
                level = int((color[y, x, channel] * gain + white) * (len(srgb) - 1) + 0.5)
                picture[y, x, channel] = srgb[min(max(level, 0), len(srgb) - 1)]
    return picture


def portrait(model: Model, size: int, turn_degrees: float = 0) -> Image.Image:
    """A square studio shot of one model, from a little above; from higher up if it lies flat."""
    subject = Body(model, Frame(turn=turn_degrees))
    alone = World([subject])
    low, high = alone.lows[0].astype(float), alone.highs[0].astype(float)
    centre, reach = (low + high) / 2, math.dist(low, high)
    hangs = low[1] < -0.05
    floor = low[1] - (reach if hangs else 0.0005)
    room = box((centre[0], floor, centre[2]), (7 * reach, 4.5 * reach, 7 * reach), Material((0.62, 0.62, 0.62)), 0)
    flatness = 1 - min((high - low)[1] / max((high - low)[2], 1e-6), 1)
    pitch = 4 if hangs else 14 + 36 * flatness
    eye = centre + 2.6 * reach * np.array([0, math.sin(math.radians(pitch)), math.cos(math.radians(pitch))])
    camera = aimed_camera((eye[0], eye[1], eye[2]), 180, -pitch, 30)
    x, y, depth = np.array([camera.right, camera.up, camera.forward]) @ (alone.vertices - eye).T
    widest = 1.08 * np.abs([x / depth, y / depth]).max()
    camera = camera.model_copy(update={"field_of_view": 2 * math.degrees(math.atan(widest))})
    lights = []
    for offset, strength in (((-1.6, 2.0, 2.2), 1.0), ((2.2, 0.8, 2.0), 0.3), ((0.4, 2.6, -0.6), 0.3)):
        at = centre + reach * np.array(offset)
        toward = (-offset[0], -offset[1], -offset[2])
        lights.append(Light((at[0], at[1], at[2]), toward, (reach, reach), (strength, strength, strength)))
    renderer = Renderer(World([subject, Body((room,))]), lights, 1, 0.7 * reach, stream_seed(0, "portrait", "grid"))
    return Image.fromarray(renderer.picture(camera, size, size, 3, stream_seed(0, "portrait", "paths")))
