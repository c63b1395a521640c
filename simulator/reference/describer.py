"""Choosing how to refer to objects."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import replace

from ontology.description import Description
from ontology.flow import Reference
from ontology.light import light
from simulator.draws import any_of
from simulator.perception.appearance import LookOption
from simulator.perception.fit import NO_FIT, NOTHING, Ids
from simulator.reference.common_ground import CommonGround
from simulator.reference.drafts import DRAFTERS, DescriptionSpec, Draft, spec_for
from simulator.reference.habits import Habits
from simulator.reference.locators import COUNTING_IN_ROWS, LOOKLESS, RECALLS, saying_more, unusable
from simulator.reference.places import Parts, out_of_place
from simulator.reference.resolver import is_ambiguous, is_clear, resolve

DRAFTS_TRIED = 4
BARE_PLURAL = 0.4  # how often a plural goes without its number

_Description = light(Description)


class Resolved(Struct, gc=False):
    draft: Draft
    description: Description
    fits: Ids


class Describer:
    def __init__(self, ground: CommonGround, rng: random.Random, sparing: bool = False, anchor_chain: int = 1) -> None:
        self.ground, self.rng, self.sparing, self.anchor_chain = ground, rng, sparing, anchor_chain

    def locators(self, habits: Habits, target: int) -> Iterator[str]:
        """Those that could apply to the object, in the order in which they come to mind."""
        orders = (habits.shortened if target in self.ground.names else habits).orders
        return filterfalse(unusable(target, self.ground).__contains__, any_of(orders, self.rng))

    def describe(self, locator: str, spec: DescriptionSpec) -> Resolved | None:
        """A draft that the resolver finds to be as specified."""
        if self.sparing and not spec.among:
            spec.sparing = self.ground.in_view.noticeable
        drafts = DRAFTERS[locator](locator, spec, self.ground)
        if not drafts:
            return None
        number = None if locator == "pronoun" and spec.number != 1 else spec.number
        untried = 0 if locator == "counted_anchor" else len(drafts) - DRAFTS_TRIED  # that is the very last resort
        while drafts and len(drafts) > untried:
            draft = drafts.pop(self._drawn(drafts) if len(drafts) > 1 else 0)
            option, parts = draft.option, draft.parts
            if "anchor" in parts:
                parts = parts | {"anchor": self._anchor(draft, spec)}
                if parts["anchor"] is None:
                    continue
            description = _Description(count=number, look=option.look, pair=option.pair, **parts)
            fits = resolve(description, self.ground, spec.among)
            if not fits or spec.target not in fits:
                continue
            as_wanted = fits == spec.exact if spec.exact else (is_ambiguous if spec.vague else is_clear)(number, fits)
            if as_wanted and (option.named or spec.among or self._keeps_to_topic(locator, fits)):
                return Resolved(draft, description, fits)
        return None

    def _drawn(self, drafts: list[Draft]) -> int:
        """The place of one, by the weight of its look. It takes one pass, and builds no list."""
        random, total, chosen = self.rng.random, 0.0, 0
        for place, draft in enumerate(drafts):
            total += draft.option.weight
            if random() * total < draft.option.weight:
                chosen = place
        return chosen

    def _keeps_to_topic(self, locator: str, fits: Ids) -> bool:
        """Just after two jackets, "the one beside the hoodie" cannot be a sweater."""
        return locator in LOOKLESS or fits <= self.ground.appearance.by_noun.get(self.ground.topic or "", NOTHING)

    def _anchor(self, draft: Draft, spec: DescriptionSpec) -> Description | None:
        """A short description whose look does not fit the target too: never "the red hat beside the red hat"."""
        ground, locator, anchor, target = self.ground, draft.locator, draft.parts["anchor"], spec.target
        options = ground.appearance.options[anchor, 1, None, False]
        drafts: list[Parts] = []
        if locator == "chain":
            return self._chained(anchor, spec) if spec.number == 1 and not spec.vague else None
        if locator == "counted_anchor":
            inner = replace(spec_for(ground, anchor, apart=(target,)), called=None)
            counted = filter(None, (self.describe(way, inner) for way in COUNTING_IN_ROWS))
            return next((found.description for found in counted), None)
        if locator == "pronoun_anchor":
            if len(ground.focus) == 1:
                drafts.append({"history": "pronoun", "pair": options[0].pair})
        else:
            short = [one for one in options if one.named and len(one.slots) <= 2 and target not in one.possible]
            if locator == "history_anchor":
                drafts = self._recalled(anchor, short)
            else:
                most = 2 if spec.vague and spec.number == 1 else 1
                rare = [
                    (rivals, -option.weight, place)
                    for place, option in enumerate(short)
                    if (rivals := len(option.possible & ground.in_view.noticeable)) <= most
                ]
                drafts = [{"look": short[place].look} for _, _, place in sorted(rare)]
        for parts in drafts[:2]:
            description = _Description(**parts)
            if anchor in (resolve(description, ground) or ()):
                return description
        return None

    def _chained(self, anchor: int, spec: DescriptionSpec) -> Description | None:
        """An anchor that its look does not single out, and that so has an anchor of its own."""
        inner = Describer(self.ground, self.rng, sparing=True, anchor_chain=self.anchor_chain - 1)
        inner_spec = replace(spec_for(self.ground, anchor, apart=(spec.target, *spec.apart)), called=None)
        for locator in ("chain", "anchor") if inner.anchor_chain > 1 else ("anchor",):
            found = inner.describe(locator, inner_spec)
            if found and found.draft.option.named:
                return found.description
        return None

    def _recalled(self, anchor: int, options: Sequence[LookOption]) -> list[Parts]:
        """The ways to single it out by what has been said, mostly the shorter first."""
        drafts: list[Parts] = [
            {"history": recall, "look": option.look, "pair": option.pair}
            for recall in RECALLS
            if anchor in (recalled := self.ground.recall(recall)).sure
            for option in options
            if len(option.possible & recalled.possible) == 1
        ]
        return sorted(drafts, key=lambda parts: len(parts["look"]) + 1.5 * self.rng.random())

    def clear(
        self, targets: Sequence[int], habits: Habits, among: Ids | None = None, apart: Collection[int] = ()
    ) -> Reference | None:
        """One clear mention of exactly these objects."""
        ground, target = self.ground, targets[0]
        bare = len(targets) > 1 and self.rng.random() < BARE_PLURAL
        spec = spec_for(ground, target, None if bare else len(targets), among, None, False, apart)
        spec.exact, futile = Ids(targets), out_of_place(target, ground.in_view)
        for called in (spec.called, None) if spec.called else (None,):  # by its name, or else afresh
            spec.called, adding = called, saying_more(called) if called else ()
            for locator in self.locators(habits, target):
                if locator not in futile and locator not in adding and (found := self.describe(locator, spec)):
                    return self.reference(found.description, found.fits, targets)
        return None

    def each(self, targets: Sequence[int], habits: Habits, among: Ids | None = None) -> tuple[Reference, ...]:
        """A clear mention for each of the objects, or none at all. Like forms sound best, so they come first."""
        if len(targets) > 1 and (alike := self.in_parallel(targets, habits, among)):
            return alike
        references = []
        for target in targets:
            reference = self.clear((target,), habits, among, targets)
            if reference is None:
                return ()
            references.append(reference)
        return tuple(references)

    def in_parallel(self, targets: Sequence[int], habits: Habits, among: Ids | None) -> tuple[Reference, ...]:
        """A clear mention for each of the objects, all of one form, or none at all."""
        ground = self.ground
        futile: set[str] = set()
        for target in targets:
            futile.update(unusable(target, ground), out_of_place(target, ground.in_view))
            if target in ground.names:
                habits = habits.shortened
                futile |= saying_more(ground.names[target])
        first = spec_for(ground, targets[0], 1, among, None, False, targets)
        for locator in any_of(habits.orders, self.rng):
            if locator not in futile and (references := self._located_alike(locator, first, targets)):
                return references
        return ()

    def _located_alike(self, locator: str, spec: DescriptionSpec, targets: Sequence[int]) -> tuple[Reference, ...]:
        references: tuple[Reference, ...] = ()
        for target in targets:
            if references:
                slots = tuple(dict(references[0].description.look))
                spec = spec_for(self.ground, target, 1, spec.among, slots, False, targets)
            found = self.describe(locator, spec)
            if found is None:
                return ()
            references += (self.reference(found.description, found.fits, (target,)),)
        return references

    def reference(self, description: Description, fits: Ids, targets: Collection[int]) -> Reference:
        anchor = None
        if description.anchor is not None and description.relation:
            anchors = sorted(resolve(description.anchor, self.ground) or ())
            neighbours = self.ground.in_view.neighbours
            meant = next(a for a in anchors if neighbours(a).get(description.relation, NO_FIT).sure.issuperset(targets))
            anchor = self.reference(description.anchor, Ids(anchors), (meant,))
        candidates = () if is_clear(description.count, fits) else tuple(sorted(fits))
        return Reference(description, tuple(targets), candidates, anchor)
