"""From a domain's seed stores to scenes, and from a scene to its views, masks and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ontology.arrangement import Arrangement
from ontology.domain import Domain
from ontology.records import InputError, Record
from ontology.streams import stream, stream_seed
from ontology.view import Camera, View
from scenegen.arranging.edits import Editor
from scenegen.arranging.stock import Product, Stockroom
from scenegen.geometry.world import Body, World
from scenegen.looks.models import Looks
from scenegen.stores.interior import Interior, build_interior
from scenegen.stores.layout import FEWEST_OBJECTS, Layout, lay_out
from scenegen.stores.tags import signage
from scenegen.views.cameras import choose_cameras
from scenegen.views.labels import label_view, scene_graph, tally
from scenegen.views.raster import Film, rasterize

if TYPE_CHECKING:
    from scenegen.rendering.render import Renderer

RAYS = {"draft": 0.7, "standard": 1.6, "fine": 10.0, "reference": 80.0}  # the mean of shadow rays for a pixel
LIGHT_GRAIN = 0.35  # metres; coarser in a room that would need more than LIGHT_CELLS
LIGHT_CELLS = 20_000


class SceneSettings(Record):
    """What decides a scene's labels."""

    cameras: int = Field(10, ge=1, le=99)
    width: int = Field(1280, ge=64, le=4096)
    height: int = Field(720, ge=64, le=4096)
    look_alikes: float = Field(0, ge=0, le=5, description="How many more of its type and color follow a product.")


class PictureSettings(Record):
    """What changes no label."""

    quality: Literal["draft", "standard", "fine", "reference"] = "standard"
    depth: bool = False


@dataclass(frozen=True, eq=False)
class Shot:
    view: View
    mask: NDArray[np.uint16]  # 0, or an object's id + 1


@dataclass(frozen=True, eq=False)
class Scene:
    """One arrangement of a store. An object's id is its index in `products` and among the world's bodies."""

    id: str
    seed: int
    domain: str
    settings: SceneSettings
    layout: Layout
    interior: Interior
    products: tuple[Product, ...]
    world: World

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(store=self.layout.path.stem, products=tuple(each.placement for each in self.products))

    def shots(self) -> list[Shot]:
        width, height = self.settings.width, self.settings.height
        rng = stream(self.seed, "cameras", self.id)
        cameras = choose_cameras(self.layout, self.world, self.products, self.settings.cameras, width / height, rng)
        shots = (self.shot(camera, f"{self.id}_{number:02d}") for number, camera in enumerate(cameras))
        return [shot for shot in shots if len(shot.view.objects) >= FEWEST_OBJECTS]

    def shot(self, camera: Camera, view_id: str) -> Shot:
        film = Film.of(camera, self.settings.width, self.settings.height)
        mask, objects, fixtures = label_view(self.world, self.products, self.layout.stations, camera, film)
        view = View(
            id=view_id,
            scene=self.id,
            domain=self.domain,
            store=self.layout.path.stem,
            width=film.width,
            height=film.height,
            camera=camera,
            objects=objects,
            fixtures=fixtures,
            graph=scene_graph(objects),
        )
        return Shot(view, mask)

    def mask(self, camera: Camera) -> NDArray[np.uint16]:
        """That of `shot`, at half its cost."""
        seen, _ = rasterize(self.world, camera, Film.of(camera, self.settings.width, self.settings.height))
        return tally(seen, self.world.owners, len(self.world.bodies), len(self.products))[0]

    def picture(self, view: View, settings: PictureSettings) -> NDArray[np.uint8]:
        assert view.camera is not None
        size, seed = (self.settings.width, self.settings.height), stream_seed(self.seed, "paths", view.id)
        return self._renderer.picture(view.camera, *size, RAYS[settings.quality], seed)

    def depth(self, view: View) -> NDArray[np.uint16]:
        """Millimetres along the camera's axis."""
        assert view.camera is not None
        _, nearness = rasterize(
            self.world, view.camera, Film.of(view.camera, self.settings.width, self.settings.height)
        )
        return np.round(1000 / np.maximum(nearness, 1000 / 65535)).astype(np.uint16)

    @cached_property
    def _renderer(self) -> "Renderer":
        from scenegen.rendering.render import Renderer  # labels do not need Embree

        room = self.layout.store.room
        cell = max(LIGHT_GRAIN, (room.width * room.depth * room.height / LIGHT_CELLS) ** (1 / 3))
        seed = stream_seed(self.seed, "light", self.id)
        return Renderer(self.world, self.interior.lights, len(self.products), cell, seed)


class Studio:
    """A domain's seed stores, all checked when it is made."""

    def __init__(self, folder: Path, domain: Domain, settings: SceneSettings) -> None:
        self.settings = settings
        self.looks = Looks(folder, domain)
        self._domain = domain
        self._stockroom = Stockroom(domain, self.looks, settings.look_alikes)
        self._interiors: dict[str, Interior] = {}
        types = list(self._stockroom.items_by_type)
        self._layouts = {path.stem: lay_out(path, types) for path in sorted(folder.glob("stores/[!.]*.toml"))}
        if not self._layouts:
            raise InputError(f"{folder / 'stores'}: no seed store; add a .toml file that lays one out")
        for layout in self._layouts.values():
            self._stockroom.check(layout)
        self.stores = tuple(self._layouts)

    def layout(self, store: str) -> Layout:
        if store not in self._layouts:
            raise InputError(f'{self._domain.name} has no store "{store}"; name one of {", ".join(self.stores)}')
        return self._layouts[store]

    def scene(
        self,
        seed: int,
        scene_id: str,
        store: str,
        banned_items: frozenset[str] = frozenset(),
        favoured_items: frozenset[str] = frozenset(),
    ) -> Scene:
        layout = self.layout(store)
        products = self._stockroom.arrange(layout, stream(seed, "stock", scene_id), banned_items, favoured_items)
        return self._staged(seed, scene_id, layout, products)

    def stored_scene(self, seed: int, scene_id: str, arrangement: Arrangement) -> Scene:
        """Nothing is chosen here: the seed decides only the paths of light."""
        layout, products = self.layout(arrangement.store), []
        for number, placed in enumerate(arrangement.products):
            known = placed.fixture < len(layout.stations)
            if not (known and (product := self._stockroom.restored(placed, layout.stations[placed.fixture]))):
                raise InputError(
                    f"scene {scene_id}: object {number} has an item, pose or fixture that its domain lacks; "
                    "copy the corpus again"
                )
            products.append(product)
        return self._staged(seed, scene_id, layout, products)

    def editor(self, arrangement: Arrangement, banned_items: frozenset[str] = frozenset()) -> Editor:
        return Editor(self._domain, self._stockroom, self.layout(arrangement.store), arrangement, banned_items)

    def _staged(self, seed: int, scene_id: str, layout: Layout, products: Sequence[Product]) -> Scene:
        store = layout.path.stem
        if store not in self._interiors:
            self._interiors[store] = build_interior(layout)
        interior = self._interiors[store]
        bodies = [Body(self._stockroom.model(product), product.frame) for product in products]
        furniture = list(interior.bodies)
        for station in layout.stations:
            if tags := [self._stockroom.tag(each) for each in products if each.shelved and each.station is station]:
                furniture[station.id] = Body(
                    (*furniture[station.id].model, *signage(station.fixture, tags)), station.frame
                )
        world = World([*bodies, *furniture])
        return Scene(scene_id, seed, self._domain.name, self.settings, layout, interior, tuple(products), world)
