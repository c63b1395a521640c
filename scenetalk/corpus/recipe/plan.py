"""Deciding each scene's domain, store, split and dialogs before anything is made."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple, TypeVar

from ontology.splits import SPLIT_SHARES, HeldOut
from ontology.streams import stream
from scenetalk.corpus.manifest import PlannedScene, Settings
from scenetalk.corpus.recipe.held_out import open_stores

DIALOGS_PER_SCENE = 70  # as in SIMMC 2.0

Key = TypeVar("Key")
SplitShares = Mapping[str, Mapping[str, float]]  # by domain, then by split


class Placed(NamedTuple):
    """A scene that has no dialogs yet."""

    id: str
    domain: str
    store: str | None
    split: str


def apportion(total: int, weights: Mapping[Key, float]) -> dict[Key, int]:
    """Whole numbers in proportion to the weights. Nobody gets nothing while somebody else has two."""
    whole = sum(weights.values())
    quotas = {key: total * weight / whole for key, weight in weights.items()}
    counts = {key: math.floor(quota) for key, quota in quotas.items()}
    for key in sorted(quotas, key=lambda key: round(counts[key] - quotas[key], 9))[: total - sum(counts.values())]:
        counts[key] += 1
    for key in sorted((key for key in counts if not counts[key]), key=lambda key: -weights[key]):
        if donors := [other for other in counts if counts[other] > 1]:
            counts[max(donors, key=lambda other: round(counts[other] - quotas[other], 9))] -= 1
            counts[key] = 1
    return counts


def default_scene_count(
    dialogs: int, scene_weights: Mapping[str, float], split_shares: SplitShares, each: int = DIALOGS_PER_SCENE
) -> int:
    """Enough for every split of every domain to have a scene, and more as the dialogs grow."""
    whole = sum(scene_weights.values())
    to_fill_splits = max(len(split_shares[domain]) * whole / weight for domain, weight in scene_weights.items())
    return max(1, min(dialogs, math.ceil(max(to_fill_splits, dialogs / each))))


def scene_prefix(domain: str) -> str:
    """SIMMC's scripts strip "m_" from anywhere in a scene's name, so ours have no underscore after a letter."""
    return domain.replace("_", "-")


def plan_scenes(
    seed: int, settings: Settings, stores: Mapping[str, Sequence[str]], split_shares: SplitShares
) -> tuple[PlannedScene, ...]:
    counts = apportion(settings.scenes, {domain: share["scenes"] for domain, share in settings.shares.items()})
    placed = []
    for domain, count in counts.items():
        places = list(_places(seed, domain, apportion(count, split_shares[domain]), stores[domain], settings.held_out))
        stream(seed, "splits", domain).shuffle(places)
        placed += [Placed(f"{scene_prefix(domain)}-{number:04d}", domain, *at) for number, at in enumerate(places)]
    return _with_dialogs(placed, settings, split_shares)


def plan_imported_scenes(
    seed: int, settings: Settings, scenes: Mapping[str, Mapping[str, str | None]]
) -> tuple[PlannedScene, ...]:
    """`scenes` has, by domain, each scene's store."""
    placed = []
    for domain, stores in scenes.items():
        splits = list(Counter(apportion(len(stores), SPLIT_SHARES)).elements())
        stream(seed, "splits", domain).shuffle(splits)
        placed += [Placed(id, domain, stores[id], split) for id, split in zip(sorted(stores), splits, strict=True)]
    return _with_dialogs(placed, settings, dict.fromkeys(scenes, SPLIT_SHARES))


def _places(
    seed: int, domain: str, scenes_by_split: Mapping[str, int], stores: Sequence[str], held_out: Mapping[str, HeldOut]
) -> Iterator[tuple[str, str]]:
    """A store and a split for each scene. Stores take turns, so that every split sees as many as it can."""
    shuffled = stream(seed, "stores", domain).sample(sorted(stores), len(stores))
    shared = cycle(open_stores(held_out, shuffled))
    for split, count in scenes_by_split.items():
        own = [store for store in shuffled if split in held_out and store in held_out[split].stores]
        turns = cycle(own) if own else shared
        for _ in range(count):
            yield next(turns), split


def _with_dialogs(placed: Sequence[Placed], settings: Settings, split_shares: SplitShares) -> tuple[PlannedScene, ...]:
    """Dialogs go to domains, then splits, then scenes, so a split gets its share however its scenes were rounded."""
    groups: dict[str, dict[str, list[Placed]]] = {}
    for scene in placed:
        groups.setdefault(scene.domain, {}).setdefault(scene.split, []).append(scene)
    dialogs: dict[Placed, int] = {}
    for domain, in_domain in apportion(settings.dialogs, {d: settings.shares[d]["dialogs"] for d in groups}).items():
        weights = {split: share for split, share in split_shares[domain].items() if split in groups[domain]}
        for split, in_split in apportion(in_domain, weights).items():
            dialogs |= apportion(in_split, dict.fromkeys(groups[domain][split], 1))

    planned, first = [], 0
    for scene in _interleaved(placed):
        planned.append(PlannedScene(**scene._asdict(), first_dialog=first, dialogs=dialogs[scene]))
        first += dialogs[scene]
    return tuple(planned)


def _interleaved(placed: Sequence[Placed]) -> list[Placed]:
    """Domains spread evenly, so that the start of a corpus is a fair sample of it."""
    totals, seen = Counter(scene.domain for scene in placed), Counter[str]()
    progress = {}
    for scene in placed:
        progress[scene] = seen[scene.domain] / totals[scene.domain]
        seen[scene.domain] += 1
    return sorted(placed, key=progress.__getitem__)
