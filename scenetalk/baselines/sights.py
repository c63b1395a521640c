"""What `seeing` is given of a scene: each object's crop and box, and how the boxes lie to one another."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scenetalk.baselines.colours import colours_in
from scenetalk.baselines.crops import PLACE_NUMBERS, CropFeatures
from scenetalk.baselines.scenes import Scenes
from scenetalk.formats.pictures import open_picture

BOX_NUMBERS = 9
RELATIONS = 12


@dataclass(frozen=True)
class Sight:
    """Each tensor has a row for each object."""

    ids: list[int]
    shapes: Tensor  # from the frozen encoder
    colours: Tensor
    boxes: Tensor
    relations: Tensor  # object, other object, relation


def sight_of(scenes: Scenes, scene: str, crops: CropFeatures) -> Sight:
    objects, features = scenes.objects(scene), crops.of(scenes, scene)
    image = open_picture(scenes.picture(scene))
    colours = [colours_in(image, left, top, width, height) for left, top, height, width in (o.bbox for o in objects)]
    corners = features[:, -PLACE_NUMBERS:]
    centres, sizes = (corners[:, 2:] + corners[:, :2]) / 2, corners[:, 2:] - corners[:, :2]
    scales = sizes.log() + 2  # about zero for a usual box
    return Sight(
        [seen.index for seen in objects],
        features[:, :-PLACE_NUMBERS],
        torch.from_numpy(np.stack(colours)),
        torch.cat([2 * corners, 2 * centres, scales, scales[:, :1] - scales[:, 1:]], dim=1),
        _relations(centres, sizes),
    )


def _relations(centres: Tensor, sizes: Tensor) -> Tensor:
    """From 0 to 1: the other lies in each of six directions, and does so close by. Size and footing hint at depth."""
    offsets = (centres[None] - centres[:, None]) / ((sizes[None] + sizes[:, None]) / 2)  # 1 where the boxes touch
    across, down = offsets.unbind(-1)
    footing, scale = centres[:, 1] + sizes[:, 1] / 2, sizes[:, 1].log()
    nearer = 5 * (footing[None] - footing[:, None]) + 2 * (scale[None] - scale[:, None])
    ways = torch.stack([across, -across, down, -down, nearer, -nearer], dim=-1)
    beside, stacked = (
        torch.sigmoid(4 * (1.8 - along.abs())) * torch.sigmoid(8 * (0.7 - aside.abs()))
        for along, aside in ((across, down), (down, across))
    )
    overlapping = torch.sigmoid(6 * (1.1 - offsets.abs())).prod(dim=-1)
    close = torch.stack([beside, stacked, overlapping], dim=-1).repeat_interleave(2, dim=-1)
    lying = torch.sigmoid(10 * (ways - 0.25)) * (1 - torch.eye(len(centres)))[..., None]
    return torch.cat([lying, lying * close], dim=-1)
