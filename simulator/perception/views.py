"""What a person standing at one camera can see, and where things lie. The thresholds are those of docs/labels.md."""

import math
from collections.abc import Callable, Container, Iterable
from functools import cached_property, lru_cache
from itertools import compress, islice
from typing import Any

from ontology.description import End, Relation, Side
from ontology.domain import Domain
from ontology.view import ROW, Direction, SeenFixture, SeenObject, View
from simulator.memo import Memo, Shared
from simulator.perception.fit import NO_FIT, NOTHING, Fit, Ids, exactly

PLAIN_SHARE, PLAIN_AREA, PLAIN_SIDE = 0.4, 0.0008, 0.012
HALF_HIDDEN = 0.65
NOTICEABLE_SHARE, NOTICEABLE_AREA = 0.15, 0.00025
PLAIN_SIDE_WITHOUT_MASK = 20
EDGE_ON = 5  # a thing hung sideways that looks this many times taller than wide shows little of what it is
FIXTURE_AREA = 0.001
BY_LANDMARK, PERHAPS_BY_LANDMARK = 2.2, 3.2
OUTER_SIDE = 0.38
MIDDLE, PERHAPS_MIDDLE = 0.1, 0.22  # of the width, from the centre
# Distances are stored to the centimetre, so a difference is compared at that grain.
CENTIMETRES = 2

FitsAndMightFit = tuple[bool, bool]


@lru_cache(4096)
def part(share: float, whole: float) -> float:
    """A threshold without the float's last digits, which would decide a case that lies exactly on it."""
    return (share * whole * 1e6 + 0.5) // 1 / 1e6


class Extent:
    """A box along one axis. Pairs are compared so often that the calls of min and max are spelt out."""

    __slots__ = ("centre", "high", "low", "size")

    def __init__(self, low: int, size: int) -> None:
        self.low, self.size, self.high, self.centre = low, size, low + size, low + size / 2

    def gap(self, other: "Extent") -> int:
        start = self.low if self.low > other.low else other.low
        return start - (self.high if self.high < other.high else other.high)

    def lines_up(self, other: "Extent") -> bool:
        overlap = -2 * self.gap(other)
        return overlap >= self.size or overlap >= other.size

    def well_apart(self, other: "Extent") -> bool:
        distance = abs(self.centre - other.centre)
        return distance >= 12 and 5 * distance >= 3 * (self.size if self.size < other.size else other.size)


def is_plain(seen: SeenObject, view: View) -> bool:
    shortest = min(seen.box.width, seen.box.height)
    if seen.crowd or (seen.pose == "side" and seen.box.height > EDGE_ON * seen.box.width):
        return False
    if seen.pixels is None or seen.visible_share is None or view.width is None or view.height is None:
        return shortest >= PLAIN_SIDE_WITHOUT_MASK
    if seen.pose == ROW and (seen.box.top == 0 or seen.box.top + seen.box.height == view.height):
        return False  # a line of its words may be cut off, on every facing
    large = seen.pixels >= part(PLAIN_AREA, view.width * view.height) and shortest >= part(PLAIN_SIDE, view.width)
    return large and seen.visible_share >= PLAIN_SHARE


def is_noticeable(seen: SeenObject, view: View) -> bool:
    if seen.crowd:
        return False
    if seen.pixels is None or seen.visible_share is None or view.width is None or view.height is None:
        return min(seen.box.width, seen.box.height) > 0
    return seen.visible_share >= NOTICEABLE_SHARE and seen.pixels >= part(NOTICEABLE_AREA, view.width * view.height)


class PerceivedView(Shared):
    def __init__(self, view: View, domain: Domain) -> None:
        self.view, self._domain = view, domain
        self.kinds = domain.grammar.fixtures
        self.ids = tuple([seen.id for seen in view.objects])  # noticeable or not
        self.objects = {seen.id: seen for seen in view.objects if is_noticeable(seen, view)}
        self.noticeable = frozenset(self.objects)
        self.crowds = {seen.id: Extent(seen.box.left, seen.box.width) for seen in view.objects if seen.crowd}
        self.whole = exactly(self.noticeable)
        self.plain = frozenset(id_ for id_, seen in self.objects.items() if is_plain(seen, view))
        self.across = {id_: Extent(seen.box.left, seen.box.width) for id_, seen in self.objects.items()}
        self.upwards = {id_: Extent(seen.box.top, seen.box.height) for id_, seen in self.objects.items()}
        self.depths = {id_: seen.depth for id_, seen in self.objects.items() if seen.depth is not None}
        self.has_depth = len(self.depths) == len(self.objects)
        self._neighbours: dict[int, dict[Relation, Fit]] = {}
        self._relations, self._close_to = Memo(self._find_relations), Memo(self._find_close)
        # What others work out, and depends on the view alone.
        self.places: dict[int, dict[str, Any]] = {}
        self.drafts: dict[object, Any] = {}

    def sort(self, judge: Callable[[SeenObject], FitsAndMightFit]) -> Fit:
        if not self.objects:
            return NO_FIT
        fits, might_fit = zip(*map(judge, self.objects.values()), strict=True)
        return Fit(Ids(compress(self.objects, fits)), Ids(compress(self.objects, might_fit)))

    @cached_property
    def mistakable(self) -> dict[str, Ids]:
        """By noun, the half-hidden objects of which one cannot tell whether they are such a thing."""
        domain, by_noun = self._domain, dict[str, Ids]()
        for id_, seen in self.objects.items():
            noun = str(domain.items[seen.item].attributes[domain.noun])
            term = domain.slots[domain.noun].values.get(noun)
            if term and term.half_hidden and (seen.visible_share or 1) < HALF_HIDDEN:
                by_noun |= {name: by_noun.get(name, NOTHING) | {id_} for name in (noun, *term.half_hidden)}
        return by_noun

    @cached_property
    def fixtures_in_sight(self) -> dict[int, SeenFixture]:
        least = part(FIXTURE_AREA, (self.view.width or 0) * (self.view.height or 0))
        return {fixture.id: fixture for fixture in self.view.fixtures or () if fixture.pixels >= least}

    @cached_property
    def on_fixture(self) -> dict[str, Fit]:
        """By the kind of each fixture in sight."""
        kinds = {fixture.id: fixture.kind for fixture in self.view.fixtures or ()}

        def held_by(kind: str) -> Fit:
            def judge(seen: SeenObject) -> FitsAndMightFit:
                if seen.fixture is None:
                    return False, False
                own = kinds.get(seen.fixture)  # a fixture with no pixel could be of any kind
                fits = own == kind and seen.fixture in self.fixtures_in_sight
                return fits, own in (None, kind, *self.kinds[kind].alike)

            return self.sort(judge)

        holders = {fixture.kind for fixture in self.fixtures_in_sight.values() if not fixture.landmark}
        return {kind: held_by(kind) for kind in sorted(holders) if kind in self.kinds}

    @cached_property
    def by_landmark(self) -> dict[str, Fit]:
        """By the kind of each landmark in sight."""
        fits: dict[str, Fit] = {}
        for fixture in self.fixtures_in_sight.values():
            if fixture.landmark and fixture.kind in self.kinds:
                fits[fixture.kind] = fits.get(fixture.kind, NO_FIT).either(self._around(fixture))
        return fits

    def _around(self, landmark: SeenFixture) -> Fit:
        least_x, least_z, most_x, most_z = landmark.footprint

        def judge(seen: SeenObject) -> FitsAndMightFit:
            if seen.position is None:
                return False, True
            x, _, z = seen.position
            distance = round(math.hypot(max(least_x - x, 0, x - most_x), max(least_z - z, 0, z - most_z)), 6)
            return distance <= BY_LANDMARK, distance <= PERHAPS_BY_LANDMARK

        return self.sort(judge)

    @cached_property
    def on_side(self) -> dict[Side, Fit]:
        start, width = 0, self.view.width
        if width is None:
            start = min(extent.low for extent in self.across.values())
            width = max(extent.high for extent in self.across.values()) - start

        def judge(from_edge: float) -> FitsAndMightFit:
            return from_edge <= part(OUTER_SIDE, width), from_edge < width / 2

        def judge_middle(seen: SeenObject) -> FitsAndMightFit:
            off_centre = abs(self.across[seen.id].centre - start - width / 2)
            return off_centre <= part(MIDDLE, width), off_centre <= part(PERHAPS_MIDDLE, width)

        return {
            "left": self.sort(lambda seen: judge(self.across[seen.id].centre - start)),
            "right": self.sort(lambda seen: judge(start + width - self.across[seen.id].centre)),
            "middle": self.sort(judge_middle),
        }

    def ordered(self, objects: Iterable[int], end: End) -> list[int]:
        return sorted(objects, key=self._ranks[end].__getitem__)

    @cached_property
    def _ranks(self) -> dict[End, dict[int, int]]:
        """For counting from each end, a key that sorts the objects. Those of left, top and near lie in order."""
        across, upwards = ({id_: box.centre for id_, box in axis.items()} for axis in (self.across, self.upwards))
        axes: dict[tuple[End, End], dict[int, float]] = {
            ("left", "right"): across,
            ("top", "bottom"): upwards,
            ("near", "far"): self.depths,
        }
        ranks = {}
        for (start, finish), places in axes.items():
            row = sorted(sorted(places), key=places.__getitem__)
            ranks[start] = {id_: rank for rank, id_ in enumerate(row)}
            ranks[finish] = {id_: -rank for rank, id_ in enumerate(row)}
        return ranks

    def well_apart(self, first: int, second: int, end: End) -> bool:
        if end in ("near", "far"):
            near, far = sorted((self.depths[first], self.depths[second]))
            return round(far - near, CENTIMETRES) >= max(0.7, part(0.2, near))
        if end in ("left", "right"):
            return self.across[first].well_apart(self.across[second])
        # On a table, what is further back is higher in the picture, but nobody calls it "above".
        here, there = self.objects[first].position, self.objects[second].position
        one_height = here and there and round(abs(here[1] - there[1]), 6) < 0.25
        return not one_height and self.upwards[first].well_apart(self.upwards[second])

    def on_one_fixture(self, objects: Iterable[int]) -> bool:
        fixtures = {self.objects[id_].fixture for id_ in objects}
        return len(fixtures) == 1 and None not in fixtures

    def neighbours(self, anchor: int) -> dict[Relation, Fit]:
        """The objects that stand in each relation to `anchor`. A relation with none is absent."""
        if anchor not in self._neighbours:
            sure: dict[Relation, list[int]] = {}
            possible: dict[Relation, list[int]] = {}
            for other in self._within_reach(anchor, 2, 1.5):
                for relation, fits in self._relations[other, anchor]:
                    possible.setdefault(relation, []).append(other)
                    if fits:
                        sure.setdefault(relation, []).append(other)
            self._neighbours[anchor] = {key: Fit(Ids(sure.get(key, ())), Ids(ids)) for key, ids in possible.items()}
        return self._neighbours[anchor]

    def anchors_of(self, target: int, allowed: Container[int]) -> list[tuple[int, Relation]]:
        """The allowed objects in plain sight to which `target` surely stands in some relation."""
        anchors = []
        for anchor in self._close_to[target]:
            for relation, fits in self._relations[target, anchor] if anchor in allowed else ():
                if fits:
                    anchors.append((anchor, relation))
        return anchors

    def _find_close(self, target: int) -> list[int]:
        return [id_ for id_ in self._within_reach(target, 0.625, 0.75) if id_ in self.plain]

    def _within_reach(self, of: int, widths: float, heights: float) -> list[int]:
        """The other objects whose gaps are at most this many of the wider box across, and of the taller upwards."""
        x, y, upwards = self.across[of], self.upwards[of], self.upwards
        return [
            id_
            for id_, other in self.across.items()
            if other.low - x.high <= (reach := widths * (x.size if x.size > other.size else other.size))
            and x.low - other.high <= reach
            and ((gap := y.gap(upwards[id_])) <= heights * y.size or gap <= heights * upwards[id_].size)
            and id_ != of
        ]

    def _find_relations(self, pair: tuple[int, int]) -> list[tuple[Relation, bool]]:
        """Each relation in which `other`, being within reach, might stand to `anchor`, and whether it surely does."""
        other, anchor = pair
        x, anchor_x = self.across[other], self.across[anchor]
        wide, gap_x = x.size if x.size > anchor_x.size else anchor_x.size, x.gap(anchor_x)
        y, anchor_y = self.upwards[other], self.upwards[anchor]
        tall, gap_y = y.size if y.size > anchor_y.size else anchor_y.size, y.gap(anchor_y)
        found: list[tuple[Relation, bool]] = []
        if gap_y < 0 and x.centre != anchor_x.centre:
            left = x.centre < anchor_x.centre
            close = 5 * gap_x <= 3 * wide and y.lines_up(anchor_y) and x.well_apart(anchor_x)
            fits = close and self._level(other, anchor, "left" if left else "right")
            fits = fits and self._adjacent(other, anchor, "left")
            found.append(("left_of" if left else "right_of", fits))
            if 5 * gap_x <= 6 * wide:
                found.append(("next_to", fits))
        if gap_x < 0 and y.centre != anchor_y.centre:
            above = y.centre < anchor_y.centre
            close = 10 * gap_y <= 7 * tall and x.lines_up(anchor_x) and self.well_apart(other, anchor, "top")
            together = close and (self.view.fixtures is None or self.on_one_fixture((other, anchor)))
            fits = together and self._level(other, anchor, "up" if above else "down")
            fits = fits and self._adjacent(other, anchor, "top")
            found.append(("above" if above else "below", fits))
        if self.has_depth and 2 * gap_x <= wide and gap_y <= tall:
            further = round(self.depths[other] - self.depths[anchor], CENTIMETRES)
            if abs(further) > 0.1:
                fits = gap_y < 0 and 0.6 <= abs(further) <= 3 and x.lines_up(anchor_x)
                found.append(("behind" if further > 0 else "in_front_of", fits))
        return found

    def _adjacent(self, first: int, second: int, end: End) -> bool:
        """No third object that lines up with both has its centre between theirs."""
        along, crosswise = (self.across, self.upwards) if end == "left" else (self.upwards, self.across)
        ranks = self._ranks[end]
        start, finish = sorted((ranks[first], ranks[second]))
        centres, one, other = (along[first].centre, along[second].centre), crosswise[first], crosswise[second]
        for id_ in islice(ranks, start + 1, finish):
            if crosswise[id_].lines_up(one) and crosswise[id_].lines_up(other) and along[id_].centre not in centres:
                return False
        return True

    def _level(self, other: int, anchor: int, direction: Direction) -> bool:
        if self.has_depth:
            return round(abs(self.depths[other] - self.depths[anchor]), CENTIMETRES) <= 1
        return (anchor, direction, other) in self._edges

    @cached_property
    def _edges(self) -> set[tuple[int, Direction, int]]:
        return {(edge.source, edge.direction, edge.target) for edge in self.view.graph or ()}
