import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers
from PIL import Image
from pycocotools import mask as masks
from pycocotools.coco import COCO

from scenetalk.formats.coco import run_lengths

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


@given(arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=integers(0, 3)))
def test_run_lengths_decode_to_the_mask(mask):
    counts = run_lengths(mask)
    assert set(counts) == set(mask.flat)
    for value, runs in counts.items():
        assert sum(runs) == mask.size
        encoded = masks.frPyObjects({"size": mask.shape, "counts": runs}, *mask.shape)
        assert np.array_equal(masks.decode(encoded), mask == value)


def test_pycocotools_reads_back_every_mask_and_box(pictured_corpus, run, tmp_path):
    run("export", pictured_corpus.path, tmp_path, "--format", "coco")
    assert COCO(tmp_path / "annotations" / "instances_dev.json").getImgIds() == []
    coco = COCO(tmp_path / "annotations" / "instances_train.json")
    for image, view in zip(coco.imgs.values(), pictured_corpus.views(), strict=True):
        assert Image.open(tmp_path / "images" / image["file_name"]).size == (image["width"], image["height"])
        mask = np.asarray(Image.open(pictured_corpus.mask(view.id)))
        for annotation, seen in zip(coco.imgToAnns[image["id"]], view.objects, strict=True):
            assert np.array_equal(coco.annToMask(annotation), mask == seen.id + 1)
            assert masks.toBbox(coco.annToRLE(annotation)).tolist() == annotation["bbox"]
            assert masks.area(coco.annToRLE(annotation)) == annotation["area"]
            item = pictured_corpus.domains[view.domain].items[seen.item]
            assert coco.cats[annotation["category_id"]]["name"] == item.attributes["type"]
