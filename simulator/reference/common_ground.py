"""The common ground: what both speakers see, and what has been said in finished goals."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, filterfalse
from operator import attrgetter

from ontology.acts import INQUIRIES, Intent
from ontology.description import Description, Recall
from ontology.flow import Move, Purpose, Reference
from simulator.perception.appearance import Appearance
from simulator.perception.fit import NO_FIT, NOTHING, Fit, Ids, exactly
from simulator.perception.views import PerceivedView

PLACE_PARTS = ("pose", "fixture", "at", "tier", "landmark", "side", "zone", "end", "rank", "relation")
Term = tuple[str, object]  # a slot of a look or one of those parts, and its value
_places = attrgetter(*PLACE_PARTS)


class CommonGround:
    def __init__(self, appearance: Appearance, in_view: PerceivedView) -> None:
        self.appearance = appearance
        self.in_view = in_view
        self.focus: tuple[int, ...] = ()
        self.topic: str | None = None  # the sort of thing under discussion, which "one" stands for
        self.offered: tuple[int, ...] = ()
        self.latest_offer: tuple[int, ...] = ()
        self.offers_have_order = True
        self.focus_is_plural = False  # it was named in one mention, so "it" cannot pick up a part of it
        self.cart: tuple[int, ...] = ()
        self.spoken_of: Ids = NOTHING
        self.heard_of: Ids = NOTHING  # and their copies
        self._asked = self._shopper_objects = self._assistant_objects = self._perhaps_asked = NOTHING
        self._mentioned = self._brought_up_by_assistant = NOTHING
        self._latest_two: tuple[int, ...] = ()
        self._latest_asked: tuple[int, ...] = ()
        self.names: Mapping[int, frozenset[Term]] = {}  # all that each object has been called, and its noun

    def call(self, objects: Iterable[int], description: Description) -> None:
        said: tuple[Term, ...] = description.look
        if description.says_where or description.rank:
            places = _places(description)
            said += tuple(compress(zip(PLACE_PARTS, places, strict=True), places))
        self.names = names = {**self.names}  # copies of this ground share the old one
        for id_ in objects:
            if id_ not in names:
                names[id_] = frozenset((*said, (self.appearance.domain.noun, self.appearance.noun(id_))))
            elif not names[id_].issuperset(said):
                names[id_] = names[id_].union(said)

    def move_to(self, in_view: PerceivedView) -> None:
        self.in_view = in_view
        self.attend_to(())

    def attend_to(self, objects: tuple[int, ...]) -> None:
        if len(objects) == 1:
            self.topic = self.appearance.noun(objects[0])
        else:
            nouns = set(map(self.appearance.noun, objects))
            self.topic = nouns.pop() if len(nouns) == 1 else None
        self.focus, self.focus_is_plural = objects, False

    def unheard_of(self, objects: Iterable[int]) -> list[int]:
        """Those of which no copy has been spoken of."""
        return list(filterfalse(self.heard_of.__contains__, objects))

    def recall(self, history: Recall) -> Fit:
        match history:
            case "pronoun":
                return exactly(Ids(self.focus))
            case "shown":
                return Fit(Ids(self.offered), self._brought_up_by_assistant.union(self.offered))
            case "asked":
                return Fit(self._asked, self._shopper_objects | self._perhaps_asked)
            case "mentioned":
                return Fit(self._assistant_objects, self._mentioned)
            case "carted":
                return exactly(Ids(self.cart))
            case "other":
                if len(self.focus) != 1 or self.focus[0] not in self._latest_two:
                    return NO_FIT
                rivals = self.spoken_of & self.appearance.same_sort(self.focus[0])
                other = Ids(self._latest_two).difference(self.focus)
                return Fit(other, other | rivals.difference(self.focus))

    def finish_goal(self, exchanges: Sequence[tuple[Move, Move]], misheard_as: Sequence[int] | None = None) -> None:
        """Take in a request and its reply, with the question and answer between them if there were any.

        If the request was misheard, the speakers do not agree on what it was about.
        """
        request, reply = exchanges[0][0], exchanges[-1][1]
        objects = reply.objects
        for said, replied in exchanges:
            self._mentioned = self._mentioned.union(_all_mentioned(said))
            if not self._mentioned.issuperset(brought_up := _all_mentioned(replied)):
                self._brought_up_by_assistant |= Ids(brought_up) - self._mentioned
                self._mentioned = self._mentioned.union(brought_up)
            for reference in said.targets + replied.targets if misheard_as is None else replied.targets:
                self.call(reference.objects, reference.description)
        agreed = request.objects if misheard_as is None else ()
        if misheard_as is not None:
            self._perhaps_asked = self._perhaps_asked.union(request.objects, misheard_as)
        self._shopper_objects = self._shopper_objects.union(agreed)
        self._assistant_objects = self._assistant_objects.union(objects)
        if not self.spoken_of.issuperset(agreed + objects):
            self.spoken_of = self._shopper_objects | self._assistant_objects
            self.heard_of = self.heard_of.union(*map(self.appearance.copies, agreed + objects))
        self.attend_to(objects)
        if len(objects) > 1 or (objects and objects[0] not in self._latest_two):
            self._latest_two = objects if len(objects) == 2 else ()
        self.focus_is_plural = len(reply.targets) < len(objects)
        if request.intent in INQUIRIES:
            taken_back = self._latest_asked if request.purpose is Purpose.CORRECTION else ()
            self._asked, self._latest_asked = self._asked.difference(taken_back).union(agreed), agreed
        elif request.intent is Intent.REQUEST_ADD_TO_CART:
            self.cart = tuple(dict.fromkeys(self.cart + objects))
        elif objects:
            self.latest_offer = objects
            self.offers_have_order &= not self.focus_is_plural
            self.offered = tuple(dict.fromkeys(self.offered + objects))


def _all_mentioned(move: Move) -> tuple[int, ...]:
    objects: tuple[int, ...] = ()
    named: Reference | None
    for named in move.targets + move.options:
        while named is not None:
            objects, named = objects + named.objects, named.anchor
    return objects
