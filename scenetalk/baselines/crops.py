"""What a pretrained image encoder sees in each object's box."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

from ontology.records import InputError
from scenetalk.baselines.scenes import Scenes
from scenetalk.baselines.training import device, precision
from scenetalk.corpus.files import atomic_open, file_hash
from scenetalk.formats.pictures import open_picture

SIDE = 112  # pixels; few boxes are larger
PLACE_NUMBERS = 4
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class CropFeatures:
    """Each picture is encoded once. With a `cache` folder, a resumed run does not encode it again."""

    def __init__(self, pretrained: str, bfloat16: bool, cache: Path | None) -> None:
        self._pretrained, self._bfloat16, self._cache = pretrained, bfloat16, cache
        self._known: dict[tuple[Path, str], torch.Tensor] = {}
        try:
            self._encoder = AutoModel.from_pretrained(pretrained).to(device()).eval()
            self.width = self._encode([Image.new("RGB", (SIDE, SIDE))]).shape[1] + PLACE_NUMBERS
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"--pretrained {pretrained}: cannot be loaded as an encoder of small pictures; name a DINOv2 or ResNet"
            ) from error

    def of(self, scenes: Scenes, scene: str) -> torch.Tensor:
        """A row for each object, in the order of `scenes.objects`: its looks, then its box."""
        boxes = [seen.bbox for seen in scenes.objects(scene)]
        if not boxes:
            return torch.zeros(0, self.width)
        picture = scenes.picture(scene)
        key = (picture, scene)  # two scenes may share a picture
        if key not in self._known:
            self._known[key] = self._cached(picture, boxes)
        return self._known[key]

    def _cached(self, picture: Path, boxes: list[tuple[int, int, int, int]]) -> torch.Tensor:
        if self._cache is None:
            return self._measure(picture, boxes)
        digest = hashlib.sha256(repr((self._pretrained, file_hash(picture), boxes)).encode()).hexdigest()
        path = self._cache / f"{digest}.npy"
        if not path.is_file():
            with atomic_open(path) as file:
                np.save(file, self._measure(picture, boxes).numpy())
        return torch.from_numpy(np.load(path))

    def _measure(self, picture: Path, boxes: list[tuple[int, int, int, int]]) -> torch.Tensor:
        image = open_picture(picture)
        corners = [(left, top, left + max(width, 1), top + max(height, 1)) for left, top, height, width in boxes]
        looks = self._encode([image.crop(box).resize((SIDE, SIDE)) for box in corners])
        places = torch.tensor(corners) / torch.tensor(image.size * 2) * 2 - 1
        return torch.cat([torch.nn.functional.layer_norm(looks, looks.shape[1:]), places], dim=1)

    @torch.no_grad()
    def _encode(self, crops: list[Image.Image]) -> torch.Tensor:
        pixels = (np.stack([np.asarray(crop) for crop in crops]) / 255 - IMAGENET_MEAN) / IMAGENET_SPREAD
        batch = torch.from_numpy(pixels).float().permute(0, 3, 1, 2).to(device())
        with precision(self._bfloat16):
            pooled: torch.Tensor = self._encoder(pixel_values=batch).pooler_output
        return pooled.flatten(1).float().cpu()
