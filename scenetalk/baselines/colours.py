"""The colours in a box, as histograms. An encoder trained to ignore colour keeps too little of it to learn from."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE, RIM = 24, 4  # pixels sampled across a box, and beyond each of its edges
HUES = 12
SATURATIONS = (0.05, 0.3, 0.7)
VALUES = (0.1, 0.35, 0.6, 0.85)
BINS = (1 + HUES * (len(SATURATIONS) - 1)) * len(VALUES)  # greys have no hue
COLOUR_NUMBERS = 2 * BINS


def colours_in(image: Image.Image, left: int, top: int, width: int, height: int) -> NDArray[np.float32]:
    """What fills the middle of the box, then what the box has more of than its surroundings."""
    across, down = width * RIM // SIDE + 1, height * RIM // SIDE + 1
    crop = image.crop((left - across, top - down, left + width + across, top + height + down))
    size = SIDE + 2 * RIM
    bins = _binned(crop.resize((size, size), Image.Resampling.NEAREST))  # blending would invent colours
    offsets = np.abs(np.arange(size) - (size - 1) / 2) / (SIDE / 2)
    inside = (np.maximum.outer(offsets, offsets) < 1).ravel()
    central = np.exp(-2 * np.add.outer(offsets**2, offsets**2)).ravel() * inside
    middle = np.average(bins, axis=0, weights=central)
    distinct = np.maximum(bins[inside].mean(axis=0) - bins[~inside].mean(axis=0), 0)
    return np.array(np.sqrt(np.concatenate([middle, distinct / (distinct.sum() + 0.05)])), np.float32)


def _binned(crop: Image.Image) -> NDArray[np.float64]:
    """A row for each pixel, which it shares between the nearest bins."""
    hue, saturation, value = np.asarray(crop.convert("HSV")).reshape(-1, 3).T / 255
    hues = np.stack([np.interp(hue * HUES, range(HUES), row, period=HUES) for row in np.eye(HUES)], axis=1)
    saturation = saturation * value / (value + 0.1)  # a dark pixel's tint is mostly noise
    saturations, values = (
        np.stack([np.interp(amount, levels, row) for row in np.eye(len(levels))], axis=1)
        for amount, levels in ((saturation, SATURATIONS), (value, VALUES))
    )
    tints = np.hstack([saturations[:, :1], (saturations[:, 1:, None] * hues[:, None]).reshape(len(hue), -1)])
    return np.reshape(tints[:, :, None] * values[:, None], (len(hue), BINS))
