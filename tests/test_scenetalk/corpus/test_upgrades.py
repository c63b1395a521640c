"""A corpus is resumed, mended, given pictures and reproduced by a later release than the one that made it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import KIOSK, RELEASED, TINY, edit_json, hashes, mend_hashes
from PIL import Image

import scenetalk
from ontology import domain
from scenegen.arranging import stock
from scenegen.studio import Scene
from scenetalk import Corpus, InputError
from scenetalk.corpus import versions
from scenetalk.corpus.building import resume, tasks
from scenetalk.corpus.building.generator import CorpusGenerator
from scenetalk.corpus.manifest import Recipe
from scenetalk.corpus.recipe import config
from scenetalk.corpus.recipe import request as recipes

PICTURED = TINY | {"images": True, "picture": {"quality": "draft"}}
MASK, PICTURE = "masks/kiosk-0000_00.png", "pictures/kiosk-0000_00.png"
SCENE, SHARD = "scenes/kiosk-0000.json", "dialogs/train/00000000.jsonl"
THIS_RELEASE = f"Scenetalk {scenetalk.__version__}"


@pytest.fixture(scope="module")
def pictured(tmp_path_factory):
    return scenetalk.generate(tmp_path_factory.mktemp("pictured"), **PICTURED).path


@pytest.fixture
def folder(tmp_path):
    return scenetalk.generate(tmp_path / "corpus", **TINY).path


@pytest.fixture
def upgrade(monkeypatch):
    """`upgrade("dialogs", numpy="9")` is a later release with another version of that stage, and that library."""

    def install(*stages, **libraries):
        tasks._generator.cache_clear()  # another release is another process
        monkeypatch.setattr(versions, "__version__", "9.0.0")
        installed = versions._installed() | libraries
        monkeypatch.setattr(versions, "_installed", lambda: installed)
        for stage in stages:
            monkeypatch.setitem(versions.STAGE_VERSIONS, stage, versions.STAGE_VERSIONS[stage] + 1)
        if "scenes" in stages:
            monkeypatch.setattr(stock, "SOLD_OUT", 0.2)
            monkeypatch.setattr(stock, "ASKEW", 20)
        if "dialogs" in stages:
            monkeypatch.setattr(CorpusGenerator, "dialogs_as_json", lambda *_: [])
        if "pictures" in stages:
            render = Scene.picture
            monkeypatch.setattr(Scene, "picture", lambda *arguments: render(*arguments) // 2)

    yield install
    tasks._generator.cache_clear()


def unfinish(folder, *lost):
    """As a run leaves it that is killed before it writes those files."""
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "unfinished.json").write_text(json.dumps({name: manifest[name] for name in Recipe.model_fields}))
    for name in ("manifest.json", *lost):
        (folder / name).unlink()


def without_pictures(folder):
    shutil.rmtree(folder / "pictures")
    edit_json(folder / "manifest.json", lambda manifest: manifest.update(picture=None))
    mend_hashes(folder)


def refusal(folder, settings):
    """It has to leave the folder as it was."""
    before = hashes(folder)
    with pytest.raises(InputError) as refused:
        scenetalk.generate(folder, **settings)
    assert hashes(folder) == before
    return str(refused.value)


def test_the_version_has_one_source(run, folder):
    assert run("--version").stdout == f"scenetalk, version {scenetalk.__version__}\n"
    assert Corpus(folder).manifest.versions["scenetalk"] == scenetalk.__version__


@pytest.mark.parametrize(
    ("stages", "same"), [((), True), (["pictures"], True), (["scenes"], False), (["dialogs"], False)]
)
def test_the_fingerprint_covers_the_stages_that_make_labels(folder, tmp_path, upgrade, stages, same):
    upgrade(*stages, numpy="9")
    later = scenetalk.generate(tmp_path / "later", **TINY)
    assert (later.manifest.fingerprint == Corpus(folder).manifest.fingerprint) == same


def test_a_run_is_resumed_unless_a_stage_with_work_left_differs(folder, upgrade):
    whole = hashes(folder)
    unfinish(folder, SHARD)
    upgrade("scenes", "pictures", numpy="9")
    scenetalk.generate(folder, **TINY)
    assert hashes(folder) == whole

    unfinish(folder, SHARD)
    upgrade("dialogs")
    said = refusal(folder, TINY)
    assert "its dialogs were made with other versions (dialogs stage is" in said and f"install {THIS_RELEASE}" in said
    assert "numpy" not in said and "scenes" not in said.removeprefix(str(folder))


def test_a_library_stops_only_a_stage_that_it_bears_on_and_that_has_begun(run, folder, upgrade):
    unfinish(folder, SCENE, SHARD)
    upgrade(numba="9", jinja2="9")
    said = refusal(folder, TINY)
    assert "numba is" in said and "jinja2" not in said

    for mask in folder.glob("masks/*"):
        mask.unlink()
    recorded = scenetalk.generate(folder, **TINY).manifest.versions
    assert recorded["numba for scenes"] == recorded["jinja2 for dialogs"] == "9" != recorded["numba"]
    run("check", folder)


def test_pictures_and_masks_are_made_from_the_stored_arrangement(run, folder, pictured, upgrade):
    (folder / MASK).unlink()
    upgrade("scenes", "dialogs", numpy="9")
    later, at_once = scenetalk.generate(folder, **PICTURED).manifest, Corpus(pictured).manifest
    assert (later.files, later.fingerprint) == (at_once.files, at_once.fingerprint)
    assert (later.versions["scenetalk for pictures"], later.versions["numpy for pictures"]) == ("9.0.0", "9")
    run("check", folder)


def test_no_picture_is_made_that_would_not_fit_its_mask(run, folder):
    edit_json(next(folder.glob("arrangements/*")), lambda scene: [each.update(turn=45) for each in scene["products"]])
    mend_hashes(folder)
    assert f"a picture would not fit {MASK}" in refusal(folder, PICTURED)


def test_no_picture_is_made_that_would_show_other_items_in_the_same_mask(folder):
    def repaint(arrangement):
        for product in arrangement["products"]:
            product["item"] = "red-" + product["item"].partition("-")[2]

    edit_json(next(folder.glob("arrangements/*")), repaint)
    mend_hashes(folder)
    assert "a picture would not fit" in refusal(folder, PICTURED)


def test_a_scene_is_mended_only_with_its_own_bytes(folder, upgrade):
    whole = hashes(folder)
    (folder / SCENE).write_text("damaged")
    upgrade(numpy="9")
    scenetalk.generate(folder, **TINY)
    assert hashes(folder) == whole

    (folder / SCENE).write_text("damaged")
    upgrade("scenes")
    said = refusal(folder, TINY)
    assert f"{SCENE} cannot be mended" in said and "scenes stage is" in said and THIS_RELEASE in said


def test_dialogs_that_cannot_be_mended_hold_up_no_other_stage(folder, pictured, upgrade):
    (folder / SHARD).write_text("edited")
    (folder / MASK).unlink()
    upgrade("dialogs")
    with pytest.raises(InputError, match=f"{SHARD} cannot be mended.*install {THIS_RELEASE}"):
        scenetalk.generate(folder, **PICTURED)
    assert (folder / SHARD).read_text() == "edited"
    assert hashes(folder) | {SHARD: ""} == hashes(pictured) | {SHARD: ""}


def test_dialogs_never_change_even_if_no_version_was_raised(folder, monkeypatch):
    (folder / SHARD).unlink()
    monkeypatch.setattr(CorpusGenerator, "dialogs_as_json", lambda *_: [])
    assert "come out differently here" in refusal(folder, TINY)


def test_two_versions_of_pictures_do_not_mix(run, pictured, tmp_path, upgrade):
    folder = Path(shutil.copytree(pictured, tmp_path / "corpus"))
    (folder / PICTURE).unlink()
    upgrade("pictures")
    assert "or delete pictures/" in refusal(folder, PICTURED)
    interrupted = Path(shutil.copytree(folder, tmp_path / "interrupted"))
    unfinish(interrupted)
    assert "pictures stage is" in refusal(interrupted, PICTURED)

    shutil.rmtree(folder / "pictures")
    renewed, earlier = scenetalk.generate(folder, **PICTURED).manifest, Corpus(pictured).manifest
    assert renewed.digests == earlier.digests | {"pictures": renewed.digests["pictures"]} != earlier.digests
    assert versions.is_current(renewed.versions, "pictures")
    run("check", folder)


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    """The folder of a built-in domain "kiosk"."""
    folder = Path(shutil.copytree(KIOSK, tmp_path / "built in/kiosk"))
    for module in (domain, resume):
        monkeypatch.setattr(module, "BUILT_IN", folder.parent)
    return folder


def test_a_later_release_uses_the_corpus_own_domain_and_settings(run, built_in, tmp_path, upgrade, monkeypatch):
    asked = TINY | {"domains": ["kiosk"], "scenes": 2, "held_out": {"new": {"items": ["red-box"], "share": 0.3}}}
    asked["dialog"] = {"max_turns": 4}
    before = scenetalk.generate(tmp_path / "corpus", **asked)
    folder, whole = before.path, hashes(before.path)

    class LaterDialogSettings(config.DialogSettings):
        careless: float = 0.5
        chatter: float = 0.1

    class LaterConfig(config.Config):
        dialog: LaterDialogSettings = LaterDialogSettings()

    monkeypatch.setattr(config, "Config", LaterConfig)
    upgrade("dialogs")
    (built_in / "catalog.csv").write_text((KIOSK / "catalog.csv").read_text().replace("red", "pink"))
    (built_in / "stores/stall.toml").rename(built_in / "stores/booth.toml")
    (built_in / "domain.toml").write_text((KIOSK / "domain.toml").read_text().replace('["price"]', '["cost"]'))
    for lost in (SCENE, MASK):
        (folder / lost).unlink()

    asked |= {"images": True, "picture": {"quality": "draft"}}
    after = scenetalk.generate(folder, **asked)
    assert after.manifest.digests["pictures"] and after.manifest.fingerprint == before.manifest.fingerprint
    assert {name for name, _ in whole.items() - hashes(folder).items()} == {"manifest.json"}
    run("check", folder)
    assert "max_turns is 4 there and 5 now" in refusal(folder, asked | {"dialog": {"max_turns": 5}})

    (built_in / "catalog.csv").write_text((KIOSK / "catalog.csv").read_text())
    (folder / "domains/kiosk/source/catalog.csv").write_text("damaged")
    scenetalk.generate(folder, **asked)
    assert hashes(folder)["domains/kiosk/source/catalog.csv"] == whole["domains/kiosk/source/catalog.csv"]
    (folder / "domains/kiosk/source/domain.toml").unlink()
    assert "domain.toml: is missing or changed" in refusal(folder, asked)


def test_an_own_domain_that_a_later_release_would_refuse_still_gets_pictures(folder, monkeypatch):
    def refuse(_):
        raise InputError("its catalog is in an encoding that is no longer read")

    monkeypatch.setattr(recipes, "load_domain", refuse)
    assert scenetalk.generate(folder, **PICTURED).manifest.digests["pictures"]


def test_a_file_added_to_the_users_own_domain_makes_another_corpus(tmp_path):
    own = Path(shutil.copytree(KIOSK, tmp_path / "kiosk"))
    settings = TINY | {"domains": [str(own)]}
    scenetalk.generate(tmp_path / "corpus", **settings)
    shutil.copy(own / "stores/stall.toml", own / "stores/booth.toml")
    assert "stores/booth.toml has changed" in refusal(tmp_path / "corpus", settings)


def test_reproduce_leaves_out_dialogs_of_another_version(run, folder, tmp_path, upgrade):
    upgrade("dialogs", "pictures")
    result = run("reproduce", folder, tmp_path / "again", "--workers", 1, status=1)
    assert "scenes: match\ndialogs: left out" in result.stdout and "pictures stage" not in result.stdout
    assert f"install {THIS_RELEASE}" in result.stderr
    run("check", tmp_path / "again")


def test_a_newer_format_is_refused_with_the_release_to_install(run, folder, tmp_path):
    def from_the_future(manifest):
        manifest.update(format=manifest["format"] + 1, novelty=True, versions={"scenetalk": "9.0.0"})

    edit_json(folder / "manifest.json", from_the_future)
    assert run("check", folder, status=1).stderr.endswith("install Scenetalk 9.0.0 or later\n")
    assert "install Scenetalk 9.0.0 or later" in refusal(folder, TINY)
    (folder / ".scenetalk").unlink()
    assert "install Scenetalk 9.0.0 or later" in refusal(folder, TINY)


@pytest.fixture
def repeat(run, release):
    """Runs the command that made a released corpus."""
    command = ("generate", release / "corpus", "--config", release / "config.toml", "--workers", 1)
    return lambda status=0: run(*command, status=status)


def test_a_released_corpus_gets_its_pictures(run, release, repeat, upgrade):
    folder, original = release / "corpus", RELEASED / release.name / "corpus"
    without_pictures(folder)
    before = hashes(release)
    upgrade("dialogs")
    assert "Its dialogs stay as Scenetalk" in repeat().stdout
    assert {name for name, _ in before.items() - hashes(release).items()} == {"corpus/manifest.json"}
    assert Corpus(folder).manifest.fingerprint == Corpus(original).manifest.fingerprint
    # Every kept corpus has the same scene. Older renderers drew other grain and edges, which blocks of pixels hide.
    for kept, block in ((max(RELEASED.glob("format*")) / "corpus", 1), (original, 4)):
        pixels = [np.asarray(Image.open(each / PICTURE).reduce(block), int) for each in (folder, kept)]
        assert np.abs(pixels[0] - pixels[1]).mean() < 4
    run("check", folder)


def test_a_released_corpus_is_mended_and_reproduced(run, release, repeat, tmp_path):
    folder = release / "corpus"
    whole, made = hashes(release), Corpus(folder).manifest.versions
    lost = (SCENE, "domains/kiosk/source/catalog.csv", *[SHARD] * versions.is_current(made, "dialogs"))
    for name in lost:
        (folder / name).unlink()
    repeat()
    assert hashes(release) == whole

    run("reproduce", folder, tmp_path / "again", "--workers", 1, status=None)
    again = hashes(tmp_path / "again")
    assert [again[name] for name in lost] == [whole[f"corpus/{name}"] for name in lost]
    assert np.array_equal(*(Image.open(each / MASK) for each in (folder, tmp_path / "again")))


def test_format_1_names_its_release_when_arranging_again_gives_other_masks(run, tmp_path, upgrade):
    release = Path(shutil.copytree(RELEASED / "format1", tmp_path / "release"))
    without_pictures(release / "corpus")
    before = hashes(release)
    upgrade("scenes")
    said = run("generate", release / "corpus", "--config", release / "config.toml", "--workers", 1, status=1).stderr
    assert "would not fit" in said and "install Scenetalk 0.1.0 (commit ae8c843" in said
    assert hashes(release) == before
