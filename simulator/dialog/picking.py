"""Which objects the shopper's request is about, and whether the words for them turn out ambiguous."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from ontology.description import MOST_COUNTED, MentionKind
from ontology.flow import Reference
from simulator.draws import any_of, weighted_order
from simulator.perception.fit import Ids
from simulator.reference import habits
from simulator.reference.describer import Describer, Resolved
from simulator.reference.drafts import DescriptionSpec, Draft, spec_for
from simulator.reference.habits import Habits
from simulator.reference.locators import LOOKLESS
from simulator.reference.places import FROM_THE_VIEW, out_of_place
from simulator.settings import DialogSettings

TARGETS_TRIED = 4
COUNTERPARTS_TRIED = 8
OTHER_NOUN = 0.3  # how often the clear use of a form may name another sort of thing
BARE_NOUN = 0.25
LOCATORS_TRIED = 4


class Pick(Struct, frozen=True):
    references: tuple[Reference, ...]
    answer: tuple[Reference, ...] = ()  # what the shopper will say if asked
    matched: bool = False


class Picker:
    def __init__(self, describer: Describer, settings: DialogSettings) -> None:
        self.describer, self.settings, self._lean = describer, settings, habits.leaning(settings)
        self.ground, self.rng = describer.ground, describer.rng

    def pick(self, interest: dict[int, float], size: int, may_be_ambiguous: bool) -> Pick | None:
        """A request about `size` objects, in one mention or in one for each.

        `interest` weighs the objects that it may be about; the rest are left alone.
        """
        self.interest, risky = interest, None
        number = 2 if size == 2 and self.rng.random() < 0.45 else 1
        if may_be_ambiguous and len(interest) >= 2 * number and self.rng.random() < self.settings.matched:
            risky = self._matched(number)
        if may_be_ambiguous and not risky and self.rng.random() < self.settings.careless:
            risky = self._careless(number, whole_request=number == size)
        if risky is None:
            return self._clear(size)
        if len(risky.references[0].objects) == size:
            return risky
        return self._with_another(risky) or self._clear(size)

    def _clear(self, size: int) -> Pick | None:
        describer, focus = self.describer, self.ground.focus
        is_a_group = 1 < len(focus) <= MOST_COUNTED  # a live assistant may offer any number at once
        if size > 1 and is_a_group and all(id_ in self.interest for id_ in focus) and self.rng.random() < 0.6:
            together = describer.clear(focus, self._lean(habits.SHOPPER))
            if together and self._can_be_told_apart(focus):
                return Pick((together,))
        if size > 1 and not self.ground.focus and self.rng.random() < 0.4 and (group := self._clear_group()):
            return group
        for target in weighted_order(self.interest, self.rng):
            if first := self._mention(target, habits.SHOPPER_ALONE if size == 1 else habits.SHOPPER_FIRST):
                return Pick((first,)) if size == 1 else self._with_another(Pick((first,)))
        return None

    def _mention(self, target: int, ways: Habits, apart: Sequence[int] = ()) -> Reference | None:
        return self._exclusion(target) or self.describer.clear((target,), self._lean(ways), None, apart)

    def _exclusion(self, target: int, among: Ids | None = None) -> Reference | None:
        chance = self.settings.exclusions if among or target not in self.ground.spoken_of else 0
        tries = chance and target not in self.ground.cart and self.rng.random() < chance
        return self.describer.clear((target,), habits.EXCLUDING, among) if tries else None

    def _clear_group(self) -> Pick | None:
        for locator, spec in self._attempts(habits.SHOPPER_LATER, any_of((2, 2, None), self.rng), vague=False):
            resolved = self.describer.describe(locator, spec)
            if resolved and resolved.draft.option.look and (pick := self._as_clear(resolved)):
                return pick
        return None

    def _as_clear(self, resolved: Resolved) -> Pick | None:
        group = sorted(resolved.fits)
        if resolved.fits <= self.interest.keys() and (len(group) == 1 or self._can_be_told_apart(group)):
            return Pick((self.describer.reference(resolved.description, resolved.fits, group),))
        return None

    def _with_another(self, first: Pick) -> Pick | None:
        """Adds a second, clear mention, most likely of something of the same sort."""
        reference = first.references[0]
        target = reference.objects[0]
        # Twins look the same, and there is no point in naming both.
        same_sort, taken = self.ground.appearance.same_sort(target), self.ground.appearance.copies(target)
        for one in (reference, *reference.anchors):
            taken = taken.union(one.objects, one.candidates)
        others = {
            id_: weight * (40 if id_ in same_sort else 1) for id_, weight in self.interest.items() if id_ not in taken
        }
        for other in islice(weighted_order(others, self.rng), 4):
            second = self._mention(other, habits.SHOPPER_LATER, apart=(target, *reference.candidates))
            is_clumsy = second and (self._fits_too(reference, other) or self._fits_too(second, target))
            if second and not is_clumsy and self._can_be_told_apart((target, other)):
                keep_order = reference.description.pointing or self.rng.random() < 0.5
                return replace(first, references=(reference, second) if keep_order else (second, reference))
        return None

    def _fits_too(self, mention: Reference, other: int) -> bool:
        """As in "the brown chair at the front and the brown chair"."""
        told = mention.description
        return told.kind is MentionKind.LOOK and other in self.ground.appearance.fit(told.look).possible

    def _can_be_told_apart(self, group: Sequence[int]) -> bool:
        """By look or place alone, which hold whatever has been said meanwhile."""
        appearance, among = self.ground.appearance, Ids(group)
        return len(set(map(appearance.item_id, group))) == len(group) and all(
            appearance.stands_out(id_, among) or self.describer.clear((id_,), habits.APART, among) for id_ in group
        )

    def _attempts(self, ways: Habits, number: int | None, vague: bool) -> Iterator[tuple[str, DescriptionSpec]]:
        """A few locators for each of a few objects."""
        ground, ways = self.ground, self._lean(ways)
        for target in islice(weighted_order(self.interest, self.rng), TARGETS_TRIED):
            spec = spec_for(ground, target, number, None, None, vague)
            # With too few of its sort in sight, only what has been said could give it company.
            is_alone = not spec.looks or len(spec.looks[0].possible & ground.in_view.noticeable) < spec.least
            futile = FROM_THE_VIEW if is_alone else out_of_place(target, ground.in_view)
            for locator in islice(self.describer.locators(ways, target), LOCATORS_TRIED):
                if locator not in futile:
                    yield locator, spec

    def _careless(self, number: int, whole_request: bool) -> Pick | None:
        ways = habits.CARELESS if whole_request else habits.CARELESS_LATER
        for locator, spec in self._attempts(ways, number, vague=True):
            if resolved := self.describer.describe(locator, spec):
                # Hardly anyone says just "the jacket" among many, and that would give the ambiguity away.
                is_bare = resolved.draft.option.is_bare and locator not in LOOKLESS
                if (not is_bare or self.rng.random() < BARE_NOUN) and (pick := self._ambiguous(resolved, spec.target)):
                    return pick
        return None

    def _ambiguous(self, resolved: Resolved, target: int) -> Pick | None:
        """An ambiguous mention, but only one that the shopper could make clear when asked."""
        description, fits = resolved.description, resolved.fits
        meant = [target]
        if description.count != 1:
            others = [id_ for id_ in sorted(fits) if id_ != target and id_ in self.interest]
            if description.end:  # each fixture is counted by itself, so the two must share one
                others = [id_ for id_ in others if self.ground.in_view.on_one_fixture((target, id_))]
            meant += self.rng.sample(others, min(1, len(others)))
            if len(meant) < 2 or not self._can_be_told_apart(meant):
                return None
        reference = self.describer.reference(description, fits, meant)
        focus, self.ground.focus = self.ground.focus, ()  # the question will come between
        excluding = self._exclusion(target, fits) if len(meant) == 1 else None
        answer = (excluding,) if excluding else self.describer.each(meant, habits.choosing(description), fits)
        self.ground.focus = focus
        return Pick((reference,), answer) if answer else None

    def _matched(self, number: int) -> Pick | None:
        """Finds a form that is ambiguous for one object here and clear for another, then tosses a coin."""
        describe, objects = self.describer.describe, Ids(self.interest)
        for locator, spec in self._attempts(habits.MATCHED, number, vague=True):
            # The clear use mostly has the same noun, since a noun could give it away.
            same_sort = objects & self.ground.appearance.same_sort(spec.target)
            others = objects if self.rng.random() < OTHER_NOUN else same_sort
            resolved = describe(locator, spec) if len(others) > number else None
            if resolved and resolved.draft.option.look and (others := others - resolved.draft.fits):
                clear = self._clear_counterpart(resolved.draft, number, others, same_sort)
                if clear and (vague := self._ambiguous(resolved, spec.target)):
                    return replace(vague if self.rng.random() < 0.5 else clear, matched=True)
        return None

    def _clear_counterpart(self, vague: Draft, number: int, objects: Ids, same_sort: Ids) -> Pick | None:
        """The same form, used clearly of some of these objects."""
        draw = self.rng.random
        others = sorted(sorted(objects), key=lambda id_: (id_ not in same_sort, draw() / self.interest[id_]))
        # Common looks have more twins, so "blue" would hint at ambiguity if rarer clear looks were never passed over.
        commonness = self.ground.appearance.statistics.items_with
        least = draw() * commonness(vague.option.look)
        for other in others[:COUNTERPARTS_TRIED]:
            found = self.describer.describe(
                vague.locator, spec_for(self.ground, other, number, None, vague.option.slots)
            )
            if found and commonness(found.draft.option.look) >= least and (pick := self._as_clear(found)):
                return pick
        return None
