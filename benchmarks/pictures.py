"""CPU time and PSNR of one view, from Scenetalk's renderer and from Cycles. Both leave their pictures in OUT.

A converged frame that OUT already holds is used again, so name a new folder for another store or version.
"""

import json
import math
import statistics
import subprocess
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ontology.domain import find_domain, load_domain
from ontology.view import Camera
from scenegen.geometry.model import Floats, Ints
from scenegen.rendering.lighting import GRID_BOUNCES
from scenegen.rendering.render import SRGB, Renderer, _tone
from scenegen.rendering.surfaces import gather_surfaces
from scenegen.studio import LIGHT_GRAIN, PATHS, Scene, SceneSettings, Studio

WIDTH, HEIGHT = 960, 540
MIDDLE = np.s_[HEIGHT // 4 : 3 * HEIGHT // 4, WIDTH // 4 : 3 * WIDTH // 4]  # all that Cycles converges, for its cost
CONVERGED_SAMPLES = 64
FIRST = "first"  # the picture that also pays for setting the scene up
CONVERGED = "converged"


class Exposing(Renderer):
    """Remembers the exposure, which Cycles' lights are then given."""

    exposure: Floats

    def _exposure(self, seen: Ints, light: Floats) -> Floats:
        self.exposure = super()._exposure(seen, light)
        return self.exposure


def cycles_settings(samples: int, light_tree: bool = False, converged: bool = False) -> dict[str, Any]:
    return {
        "samples": samples,
        "seed": int(converged),
        **dict.fromkeys(("max_bounces", "diffuse_bounces", "glossy_bounces"), GRID_BOUNCES),
        "use_light_tree": light_tree,
        "middle_only": converged,
        "denoising_quality": "HIGH" if converged else "FAST",
        "denoising_prefilter": "ACCURATE" if converged else "NONE",
    }


def write_scene(out: Path, scene: Scene, camera: Camera, exposure: Floats, frames: dict[str, Any]) -> None:
    surfaces = gather_surfaces(scene.world)
    materials = list(dict.fromkeys(part.material for part in scene.world.parts))
    maps = {id(map_): map_ for each in materials for map_ in (each.texture, each.bump) if map_ is not None}
    names = {key: f"map{number}" for number, key in enumerate(maps)}
    # Cycles takes a face's side from its winding, and ours from its normals.
    a, b, c = surfaces.vertices[surfaces.faces.T]
    backward = (np.cross(b - a, c - a) * surfaces.normals[surfaces.faces].sum(axis=1)).sum(axis=1) < 0
    faces = np.where(backward[:, None], surfaces.faces[:, ::-1], surfaces.faces)
    np.savez(
        out / "scene.npz",
        vertices=surfaces.vertices,
        normals=surfaces.normals,
        faces=faces,
        face_materials=surfaces.face_materials,
        corner_uvs=surfaces.uvs[faces] / surfaces.tiles[surfaces.face_materials, None, None],
        **{names[key]: map_ for key, map_ in maps.items()},
    )
    spec = {
        "size": (WIDTH, HEIGHT),
        "camera": camera.model_dump(),
        "lights": [asdict(light) | {"strength": exposure * light.strength} for light in scene.interior.lights],
        "materials": [
            vars(each) | {"texture": names.get(id(each.texture)), "bump": names.get(id(each.bump))}
            for each in materials
        ],
        "frames": frames,
    }
    (out / "scene.json").write_text(json.dumps(spec, default=lambda array: array.tolist()))


def run_cycles(python: Path, out: Path) -> dict[str, float]:
    subprocess.run([python, Path(__file__).with_name("cycles_peer.py"), out], check=True, stdout=subprocess.DEVNULL)
    seconds = json.loads((out / "seconds.json").read_text())
    for name in seconds:
        save(out, f"cycles-{name}", _tone(np.load(out / f"{name}.npy"), SRGB))
    return {f"cycles-{name}": value for name, value in seconds.items()}


def run_ours(out: Path, scene: Scene, camera: Camera, frames: dict[str, int]) -> tuple[dict[str, float], Floats]:
    seconds, start = {}, time.process_time()
    renderer = Exposing(scene.world, scene.interior.lights, len(scene.products), LIGHT_GRAIN, 0)
    for name, paths in frames.items():
        picture = renderer.picture(camera, WIDTH, HEIGHT, paths, seed=int(name == CONVERGED))
        seconds[f"ours-{name}"] = time.process_time() - start
        save(out, f"ours-{name}", picture)
        start = time.process_time()
    return seconds, renderer.exposure * paths  # it was set on the sum of the paths


def save(out: Path, name: str, picture: NDArray[np.uint8]) -> None:
    Image.fromarray(picture).save(out / f"{name}.png")


def psnr(out: Path, name: str, reference: str) -> float:
    first, second = (np.asarray(Image.open(out / f"{each}.png"), float)[MIDDLE] for each in (name, reference))
    return 10 * math.log10(255**2 / ((first - second) ** 2).mean())


@click.command(help=__doc__)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--bpy", "python", required=True, type=click.Path(exists=True), help="A Python that has bpy.")
@click.option("--domain", default="fashion")
@click.option("--store", default="boutique")
@click.option("--samples", multiple=True, default=(1, 2, 4), help="For Cycles. May repeat.")
@click.option("--rounds", default=2, help="The two take turns, and each time is the median.")
def main(out: Path, python: Path, domain: str, store: str, samples: tuple[int, ...], rounds: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    folder = find_domain(domain)
    scene = Studio(folder, load_domain(folder), SceneSettings(width=WIDTH, height=HEIGHT)).scene(0, store, store)
    camera = scene.shots()[0].view.camera
    click.echo(f"{store}: {len(scene.stage.faces):,} triangles, {len(scene.interior.lights)} lights")
    times = defaultdict(list)
    for _ in range(rounds):
        ours = {FIRST: 1} | {quality: PATHS[quality] for quality in ("draft", "standard", "fine")}
        theirs = {FIRST: cycles_settings(1)} | {str(count): cycles_settings(count) for count in samples}
        theirs |= {f"tree-{count}": cycles_settings(count, light_tree=True) for count in samples}
        if not (out / f"ours-{CONVERGED}.png").exists():
            ours[CONVERGED] = CONVERGED_SAMPLES
        if not (out / f"cycles-{CONVERGED}.png").exists():
            theirs[CONVERGED] = cycles_settings(CONVERGED_SAMPLES, light_tree=True, converged=True)
        seconds, exposure = run_ours(out, scene, camera, ours)
        write_scene(out, scene, camera, exposure, theirs)
        for name, value in (seconds | run_cycles(python, out)).items():
            times[name].append(value)
    click.echo(f"{'':18} {'CPU s':>7} {'PSNR against: its own converged frame':>40} {'that of Cycles':>16}")
    for name, values in sorted(times.items()):
        own, peer = f"{name.partition('-')[0]}-{CONVERGED}", f"cycles-{CONVERGED}"
        first, second = ("" if name == other else f"{psnr(out, name, other):.1f}" for other in (own, peer))
        click.echo(f"{name:18} {statistics.median(values):7.2f} {first:>40} {second:>16}")


if __name__ == "__main__":
    main()
