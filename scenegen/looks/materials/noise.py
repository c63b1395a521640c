"""Fields that tile, from which textures are made. Rows run along v and columns along u."""

import numpy as np
from numpy.typing import NDArray

from ontology.streams import stream_seed
from scenegen.geometry.model import Floats

Field = NDArray[np.floating]
SIDE = 256
U: Field = np.tile((np.arange(SIDE) + 0.5) / SIDE, (SIDE, 1))
V = U.T


def noise(name: str, along_u: float, along_v: float | None = None) -> Field:
    """Smooth noise of unit spread, with up to about that many waves a tile in each direction."""
    white = np.random.default_rng(stream_seed(0, "noise", name)).standard_normal((SIDE, SIDE))
    waves_v, waves_u = np.fft.fftfreq(SIDE, 1 / SIDE)[:, None], np.fft.rfftfreq(SIDE, 1 / SIDE)
    kept = np.exp(-((waves_u / along_u) ** 2) - (waves_v / (along_v or along_u)) ** 2)
    kept[0, 0] = 0
    field: Field = np.fft.irfft2(np.fft.rfft2(white) * kept)
    return field / float(field.std())


def clouds(name: str, waves: float) -> Field:
    """Noise with finer and finer detail."""
    octaves = [noise(f"{name} {octave}", waves * 2**octave) * 0.55**octave for octave in range(5)]
    return np.asarray(np.sum(octaves, axis=0) / 1.2)


def ridges(field: Field, width: float) -> Field:
    """1 along the lines where the field is zero, falling to 0 away from them."""
    return np.exp(-((field / width) ** 2))


def shading(field: Field) -> Floats:
    """A grey texture that leaves a material's colour as it is on average."""
    return np.repeat((field / field.mean()).astype(np.float32)[..., None], 3, axis=2)
