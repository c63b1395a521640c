"""What each stage makes is pinned to its version, in a file of tests/pins that is named for that version.

When a change is meant to alter it, raise the stage's number in `STAGE_VERSIONS` and run `python tests/test_pins.py`.
That pins the new version, and never renews the pin of an old one.

Records are hashed as data and masks as pixels, so that no encoder's version matters. Pictures differ in their last
digits between processors, so they are held to a stored picture within a tolerance.
"""

import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scenetalk
from scenetalk.corpus.versions import STAGE_VERSIONS

PINS = Path(__file__).parent / "pins"
DOMAINS = ("fashion", "furniture")
LABELLED = {"scenes": 4, "dialogs": 120, "images": False, "scene": {"cameras": 3, "width": 640, "height": 360}}
PICTURED = {"scenes": 2, "dialogs": 0, "scene": {"cameras": 1, "width": 320, "height": 180}, "picture": {"depth": True}}
NOISY = LABELLED | {"scenes": 2, "dialogs": 80, "dialog": {"noise": 0.3}}
SHRINK = 2  # pictures are compared at half their size, which averages out single pixels
MEAN_TOLERANCE, PIXEL_TOLERANCE = 0.5, 16  # in levels of 255
ODD_PIXELS = 30  # may be further off, as when another font renderer letters a sign
ADVICE = "if that is meant, raise its number in scenetalk/corpus/versions.py and run `python tests/test_pins.py`"


def pin_path(stage):
    """Dialogs and pictures are of scenes, so they change with those."""
    name = "-".join(f"{each}{STAGE_VERSIONS[each]}" for each in dict.fromkeys((stage, "scenes")))
    return PINS / f"{name}.{'png' if stage == 'pictures' else 'json'}"


def digest(parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]


def records(corpus, folder, domain):
    """The lines of each file of the domain in that folder, without the digits on which maths libraries differ."""
    scenes = [scene for scene in corpus.manifest.scenes if scene.domain == domain]
    shards = [name for scene in scenes for name, _ in scene.shards()]
    for name in shards if folder == "dialogs" else [f"{folder}/{scene.id}.json" for scene in scenes]:
        for line in (corpus.path / name).read_bytes().splitlines():
            yield json.dumps(json.loads(line, parse_float=lambda digits: round(float(digits), 9))).encode()


def masks(corpus, domain):
    views = [view for view in corpus.views() if view.domain == domain]
    return (np.asarray(Image.open(corpus.mask(view.id)), "<u2").tobytes() for view in views)


def label_digests(folder):
    plain = scenetalk.generate(folder / "plain", **LABELLED)
    noisy = scenetalk.generate(folder / "noisy", **NOISY)
    assert any(turn.heard for dialog in noisy.dialogs() for turn in dialog.turns)
    scenes, dialogs = {}, {}
    for domain in DOMAINS:
        scenes[f"{domain} views"] = digest(records(plain, "scenes", domain))
        scenes[f"{domain} arrangements"] = digest(records(plain, "arrangements", domain))
        scenes[f"{domain} masks"] = digest(masks(plain, domain))
        dialogs[f"{domain} without noise"] = digest(records(plain, "dialogs", domain))
        dialogs[f"{domain} with noise"] = digest(records(noisy, "dialogs", domain))
    return {"scenes": scenes, "dialogs": dialogs}


def contact_sheet(folder):
    """A row for each domain: its picture, then its depth at 5 cm a level."""
    corpus, rows = scenetalk.generate(folder / "pictured", **PICTURED), []
    for view in corpus.views():
        depth = np.minimum(np.asarray(Image.open(corpus.depth(view.id))) // 50, 255).astype(np.uint8)
        rows.append(np.hstack([np.asarray(Image.open(corpus.picture(view.id))), np.dstack([depth] * 3)]))
    assert len(rows) == len(DOMAINS)
    return Image.fromarray(np.vstack(rows)).reduce(SHRINK)


def look_alike(first, second):
    difference = np.abs(np.asarray(first, int) - np.asarray(second, int))
    return difference.mean() <= MEAN_TOLERANCE and (difference.max(axis=2) > PIXEL_TOLERANCE).sum() <= ODD_PIXELS


@pytest.fixture(scope="module")
def digests(tmp_path_factory):
    return label_digests(tmp_path_factory.mktemp("pins"))


def test_the_pins_are_those_of_the_current_versions():
    assert set(PINS.glob("[!.]*")) == set(map(pin_path, STAGE_VERSIONS)), "run `python tests/test_pins.py`"


@pytest.mark.parametrize("stage", ["scenes", "dialogs"])
def test_labels_are_as_their_version_makes_them(digests, stage):
    assert digests[stage] == json.loads(pin_path(stage).read_text()), f"the stage {stage} has changed; {ADVICE}"


def test_pictures_are_as_their_version_makes_them(tmp_path):
    pinned = Image.open(pin_path("pictures"))
    assert look_alike(contact_sheet(tmp_path), pinned), f"the stage pictures has changed; {ADVICE}"


def test_the_tolerance_lets_no_visible_change_pass():
    pinned = np.asarray(Image.open(pin_path("pictures")), int)
    darker, recoloured = pinned.copy(), pinned.copy()
    darker[:, : pinned.shape[1] // 2] = darker[:, : pinned.shape[1] // 2] * 0.98
    recoloured[40:46, 80:86, 0] ^= 32
    assert not look_alike(darker, pinned) and not look_alike(recoloured, pinned)


def pin_new_versions(scratch):
    for stage, digests in label_digests(scratch).items():
        if not pin_path(stage).exists():
            pin_path(stage).write_text(json.dumps(digests, indent=2) + "\n")
    if not pin_path("pictures").exists():
        contact_sheet(scratch).save(pin_path("pictures"), optimize=True)
    for outdated in set(PINS.iterdir()) - set(map(pin_path, STAGE_VERSIONS)):
        outdated.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pin_new_versions(Path(scratch))
