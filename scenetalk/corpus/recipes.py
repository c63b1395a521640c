"""Turning a request into a recipe. All input is checked here, before a file is written."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ontology.domain import Domain, built_in_domains, find_domain, load_domain
from ontology.records import InputError, parse_record
from ontology.view import View
from scenegen.studio import PictureSettings, SceneSettings, Studio
from scenetalk.corpus.config import MAX_SCENES, Config, DialogConfig
from scenetalk.corpus.files import file_hash, record_line
from scenetalk.corpus.held_out import check_held_out, split_shares
from scenetalk.corpus.manifest import (
    MANIFEST,
    PlannedScene,
    Recipe,
    SceneViews,
    Settings,
    domain_file,
    fingerprint,
    image_file,
    scene_file,
    source_folder,
)
from scenetalk.corpus.plan import default_scene_count, plan_imported_scenes, plan_scenes, scene_prefix
from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.sources import kept_of
from scenetalk.corpus.versions import current_versions
from simulator.grammar import check_templates
from simulator.selfplay import can_talk_about
from simulator.settings import DialogSettings

Source = bytes | Path


@dataclass(frozen=True)
class Order:
    """A recipe, and the files that the corpus is given instead of generating them."""

    recipe: Recipe
    files: Mapping[str, Source]
    domains: Mapping[str, Domain]
    folders: Mapping[str, Path]


def content_of(source: Source) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def order_from_config(config: Config) -> Order:
    domains, folders = _load_domains(config.domains)
    stores = {name: Studio(folders[name], domain, config.scene).stores for name, domain in domains.items()}
    held_out = dict(sorted(config.held_out.items()))
    check_held_out(held_out, domains, stores)
    splits = {name: split_shares(held_out, domain, stores[name]) for name, domain in domains.items()}
    shares = _domain_shares(config, list(domains))
    scene_weights = {name: share["scenes"] for name, share in shares.items()}
    settings = Settings(
        domains=tuple(domains),
        scenes=config.scenes or min(MAX_SCENES, default_scene_count(config.dialogs, scene_weights, splits)),
        dialogs=config.dialogs,
        shares=shares,
        held_out=held_out,
        scene=config.scene.model_dump(mode="json"),
        dialog=config.dialog.model_dump(mode="json"),
    )
    files: dict[str, Source] = {}
    for name, domain in domains.items():
        domains[name], sources, _ = kept_of(folders[name], domain)
        files[domain_file(name)] = record_line(domains[name])
        files |= {f"{source_folder(name)}/{own}": source for own, source in sources.items()}
    scenes = plan_scenes(config.seed, settings, stores, splits)
    recipe = _recipe(config.seed, settings, config.picture if config.images else None, files, scenes)
    return Order(recipe, files, domains, folders)


def order_from_views(
    config: DialogConfig, domains: Mapping[str, Domain], views: Sequence[View], pictures: Mapping[str, Path]
) -> Order:
    """For other people's scenes. Those with nothing to talk about are left out."""
    by_scene: dict[str, list[View]] = {}
    for view in views:
        by_scene.setdefault(view.scene, []).append(view)
    usable = [view for view in views if can_talk_about(domains[view.domain], view)]
    if not usable:
        raise InputError("no scene has enough objects that are plain to see; add scenes with more or larger boxes")
    stores: dict[str, dict[str, str | None]] = {}
    for view in sorted(usable, key=lambda view: view.domain):
        stores.setdefault(view.domain, {})[view.scene] = view.store
    settings = Settings(
        domains=tuple(stores),
        scenes=sum(map(len, stores.values())),
        dialogs=config.dialogs,
        shares={name: {"scenes": len(scenes), "dialogs": len(scenes)} for name, scenes in stores.items()},
        held_out={},
        scene=None,
        dialog=config.dialog.model_dump(mode="json"),
    )
    scenes = plan_imported_scenes(config.seed, settings, stores)
    inputs: dict[str, Source] = {domain_file(name): record_line(domains[name]) for name in stores}
    inputs |= {scene_file(scene.id): record_line(SceneViews(views=tuple(by_scene[scene.id]))) for scene in scenes}
    kept = [view.id for scene in scenes for view in by_scene[scene.id] if view.id in pictures]
    files = inputs | {image_file("pictures", view_id): pictures[view_id] for view_id in kept}
    return Order(_recipe(config.seed, settings, None, inputs, scenes), files, domains, {})


def order_from_corpus(corpus: Corpus) -> Order:
    """The corpus's own recipe and inputs, for the versions installed here."""
    manifest, settings = corpus.manifest, corpus.manifest.settings
    names = list(manifest.inputs)
    if settings.scene is None:
        names += [name for name in manifest.files if name.startswith("pictures/")]
    else:
        parse_record(SceneSettings, settings.scene, f"{corpus.path / MANIFEST}: settings.scene")
    parse_record(DialogSettings, settings.dialog, f"{corpus.path / MANIFEST}: settings.dialog")
    for name, domain in corpus.domains.items():
        check_templates(domain.grammar, corpus.path / domain_file(name))
    files = {name: corpus.path / name for name in names}
    for name, path in files.items():
        if not path.is_file() or file_hash(path) != manifest.files.get(name):
            raise InputError(f"{path}: is missing or changed, and cannot be rebuilt; copy the corpus again")
    picture = None
    if manifest.picture is not None:
        picture = parse_record(PictureSettings, manifest.picture, f"{corpus.path / MANIFEST}: picture")
    recipe = _recipe(manifest.seed, settings, picture, {name: files[name] for name in manifest.inputs}, manifest.scenes)
    return Order(recipe, files, corpus.domains, {name: corpus.path / source_folder(name) for name in settings.domains})


def _recipe(
    seed: int,
    settings: Settings,
    picture: PictureSettings | None,
    inputs: Mapping[str, Source],
    scenes: tuple[PlannedScene, ...],
) -> Recipe:
    hashes = {name: hashlib.sha256(content_of(inputs[name])).hexdigest() for name in sorted(inputs)}
    versions = current_versions()
    return Recipe(
        fingerprint=fingerprint(seed, settings, hashes, versions["scenetalk"]),
        seed=seed,
        settings=settings,
        picture=picture.model_dump(mode="json") if picture else None,
        versions=versions,
        inputs=hashes,
        scenes=scenes,
    )


def _load_domains(names: Sequence[str]) -> tuple[dict[str, Domain], dict[str, Path]]:
    domains: dict[str, Domain] = {}
    folders: dict[str, Path] = {}
    for folder in map(find_domain, names):
        domain = load_domain(folder)
        check_templates(domain.grammar, folder)
        if scene_prefix(domain.name) in map(scene_prefix, domains):
            raise InputError(f'{folder}: a second domain called "{domain.name}"; give each once, with its own name')
        domains[domain.name], folders[domain.name] = domain, folder
    return domains, folders


def _domain_shares(config: Config, names: Sequence[str]) -> dict[str, dict[str, float]]:
    """A domain with no share of its own gets the mean of those given."""
    for name in config.shares:
        if name not in (*names, *built_in_domains()):  # a preset's shares stay when --domain picks other domains
            raise InputError(f"shares.{name}: no such domain; name one of {', '.join(names)}")
    given = {name: config.shares[name].model_dump() for name in names if name in config.shares}
    mean = {part: fmean([share[part] for share in given.values()] or [1]) for part in ("scenes", "dialogs")}
    return {name: given.get(name, mean) for name in names}
