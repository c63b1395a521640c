"""Twins: a dialog told again in a slightly changed scene, up to a request that then has another answer."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from ontology.acts import INQUIRIES, Intent
from ontology.dialog import Dialog, Mention, State, Turn, Utterance
from ontology.flow import Heard
from ontology.light import validated
from ontology.matching import meets
from ontology.slots import Constraint
from ontology.streams import stream
from ontology.view import View
from simulator.dialog.assistant import Assistant, Reply, can_be_said
from simulator.dialog.catalog_api import CatalogApi
from simulator.dialog.goals.challenges import LARGEST_SET
from simulator.dialog.replay import Moment, replay
from simulator.dialog.searching import is_withheld
from simulator.generator import Simulator
from simulator.perception.appearance import Appearance
from simulator.perception.fit import NO_FIT, Ids
from simulator.perception.views import PerceivedView
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer
from simulator.reference.resolver import is_ambiguous, is_clear, resolve

ABOUT_OBJECTS = (Intent.ASK_GET, Intent.REQUEST_COMPARE, Intent.INFORM_GET, Intent.REQUEST_ADD_TO_CART)
Items = Mapping[int, str]  # the new item of each changed object


def forks(simulator: Simulator, dialog: Dialog, views: Mapping[str, View]) -> Iterator["Fork"]:
    """The turns at which a twin might end. None comes after a mishearing, whose outcome depends on the whole scene."""
    moments = list(replay(dialog, views, simulator.domain))
    for number, turn in enumerate(dialog.turns):
        if turn.heard:
            return
        if turn.user.intent in ABOUT_OBJECTS and (fork := Fork(simulator, dialog, moments[: 2 * number + 1])).pivots:
            yield fork


class Fork:
    """A request, with all that went before it."""

    def __init__(self, simulator: Simulator, dialog: Dialog, moments: Sequence[Moment]) -> None:
        self._simulator, self.dialog = simulator, dialog
        *self._earlier, self._now = moments
        self.turn = len(self._earlier) // 2
        self.level = self._now.turn.level or 1
        self.views = {moment.turn.view: moment.ground.in_view for moment in moments}
        self._spoken_of = Ids(id_ for moment in self._earlier for id_ in _concerned(moment.utterance))
        self.changeable = sorted(self._now.ground.in_view.plain - self._spoken_of)
        self.pivots = [id_ for id_ in self.changeable if id_ in _concerned(self._now.utterance)]

    def might_part(self, items: Items) -> bool:
        """A quick test, as if no box changed, which spares most edits their masks."""
        if not set(self.changeable).issuperset(items):
            return False
        restocked = (_restocked(in_view.view, items) for in_view in self.views.values())
        return self._request(Appearance(self._simulator.statistics, restocked), self.views, items) is not None

    def twin(self, views: Mapping[str, View], items: Items, seed: int, index: int) -> Dialog | None:
        """`views` are the changed scene's, by the ids of the original's. None if they make no twin."""
        simulator, dialog, last = self._simulator, self.dialog, self._now.turn
        perceived = {id_: PerceivedView(views[id_], simulator.domain) for id_ in self.views}
        same_objects = all(perceived[id_].ids == in_view.ids for id_, in_view in self.views.items())
        if not (same_objects and perceived[last.view].plain.issuperset(items)):
            return None
        appearance = Appearance(simulator.statistics, (views[id_] for id_ in self.views))
        request = self._request(appearance, perceived, items)
        if request is None:
            return None

        rng = stream(seed, "twin", dialog.id)
        assistant = Assistant(Describer(_ground(self._now, appearance, perceived), rng))
        assistant.constraints = self._now.former
        reply = assistant.reply(_as_heard(request))
        withheld = tuple(held for name, held in simulator.held_out.items() if name != dialog.split)
        if not _is_complete(reply) or (reply.call and is_withheld(reply.call.constraints, withheld)):
            return None
        cart = self._now.ground.cart
        if reply.move.intent is Intent.CONFIRM_ADD_TO_CART:
            cart = tuple(dict.fromkeys(cart + request.objects))
        said = simulator.language.assistant_says(reply.move, simulator.grammar(dialog.split), rng)
        ending = {
            "user": request,
            "assistant": validated(said),
            "call": reply.call,
            "state": State(constraints=assistant.constraints, cart=cart),
        }
        turns = (*dialog.turns[: self.turn], last.model_copy(update=ending))
        goal = dialog.goals[last.goal].model_copy(update={"outcome": reply.outcome if reply.call else "open"})
        return dialog.model_copy(
            update={
                "id": index,
                "twin_of": dialog.id,
                "scene": views[last.view].scene,
                "needs": dialog.needs[: (goal.need or 0) + 1],
                "goals": (*dialog.goals[: last.goal], goal),
                "turns": tuple(turn.model_copy(update={"view": views[turn.view].id}) for turn in turns),
            }
        )

    def _request(self, appearance: Appearance, views: Mapping[str, PerceivedView], items: Items) -> Utterance | None:
        """The request with its new labels, if it has another answer and nothing before it has."""
        old, ground = self._now.utterance, _ground(self._now, appearance, views)
        mentions = tuple(filter(None, (_relabelled(mention, ground, None) for mention in old.mentions)))
        if len(mentions) < len(old.mentions):
            return None
        objects = tuple(id_ for mention in mentions if mention.role == "target" for id_ in mention.objects)
        new = old.model_copy(update={"mentions": mentions, "objects": objects})
        unclear = [bool(each.ambiguous_mention) for each in (old, new)]
        if all(unclear) or not (any(unclear) or set(objects) != set(old.objects)):
            return None
        if not (_anchors_hold(new, ground) and self._is_natural(new, ground)):
            return None
        return (
            new if all(_holds(moment, _ground(moment, appearance, views), items) for moment in self._earlier) else None
        )

    def _is_natural(self, new: Utterance, ground: CommonGround) -> bool:
        """Whether this shopper could have said it of these objects."""
        old, before, after = self._now.utterance, self._now.ground.appearance, ground.appearance
        anchors = [id_ for mention in new.mentions if mention.role == "anchor" for id_ in mention.objects]
        if new.intent is Intent.REQUEST_COMPARE and len({after.items[id_].id for id_ in new.objects}) < 2:
            return False
        if len(set(new.objects)) < len(new.objects) or not set(anchors).isdisjoint(new.objects):
            return False
        if sum(bool(mention.candidates) for mention in new.mentions if mention.role == "target") > 1:
            return False
        if (unclear := new.ambiguous_mention) and set(unclear.candidates) & set(new.objects) - set(unclear.objects):
            return False  # a listener would rule out the one that the other mention has taken
        for was, now in zip(old.mentions, new.mentions, strict=True):
            if set(map(before.noun, was.candidates or was.objects)) != set(
                map(after.noun, now.candidates or now.objects)
            ):
                return False
            if not ground.in_view.plain.issuperset(set(now.candidates) - set(was.candidates)):
                return False
            if not (ground.in_view.plain | ground.spoken_of).issuperset(now.objects):
                return False
            if not self._spoken_of.isdisjoint(set(was.objects) ^ set(now.objects)):
                return False
            suit = (any(self._will_do(one, other, after) for one in was.objects) for other in now.objects)
            if now.role == "target" and not all(suit):
                return False
        return True

    def _will_do(self, was: int, now: int, after: Appearance) -> bool:
        """The object that is now meant suits the shopper's need as the old one did."""
        before, need = self._now.ground.appearance, self.dialog.goals[self._now.turn.goal].need
        if before.items[was] is after.items[now] and before.sights[was].values == after.sights[now].values:
            return True
        if need is None or self._now.utterance.intent not in INQUIRIES:
            return False
        slots = after.domain.slots
        seen = (one for one in self.dialog.needs[need].demands if slots[one.slot].visible or slots[one.slot].wishes)
        return all(meets(slots[wanted.slot], wanted, after.items[now]) for wanted in seen)


def _concerned(utterance: Utterance) -> set[int]:
    return {id_ for mention in utterance.mentions for id_ in mention.objects + mention.candidates}


def _restocked(view: View, items: Items) -> View:
    objects = (seen.model_copy(update={"item": items[seen.id]}) if seen.id in items else seen for seen in view.objects)
    return view.model_copy(update={"objects": tuple(objects)})


def _ground(moment: Moment, appearance: Appearance, views: Mapping[str, PerceivedView]) -> CommonGround:
    """The history is the same in both scenes, since nothing that was spoken of has changed."""
    ground = copy(moment.ground)
    ground.appearance, ground.in_view = appearance, views[moment.turn.view]
    return ground


def _is_complete(reply: Reply) -> bool:
    if reply.call and reply.call.name == "sift":
        return set(reply.move.objects) == set(reply.call.found)
    return can_be_said(reply)


def _as_heard(request: Utterance) -> Heard:
    return Heard(
        request.intent,
        tuple(mention.description for mention in request.mentions if mention.role == "target"),
        tuple(Constraint.model_validate(value.model_dump(exclude={"span", "objects"})) for value in request.values),
        tuple(name.slot for name in request.requested),
        tuple(name.slot for name in request.dropped),
    )


def _relabelled(mention: Mention, ground: CommonGround, among: Ids | None) -> Mention | None:
    """With what its words now pick out. Only a mention of one object or of a set may change."""
    fits = resolve(mention.description, ground, None if mention.role == "anchor" else among)
    if fits == Ids(mention.candidates or mention.objects):
        return mention
    if fits and mention.description.every and 2 <= len(fits) <= LARGEST_SET:
        return mention.model_copy(update={"objects": tuple(sorted(fits))})
    if not fits or not mention.objects or mention.description.count != 1:
        return None
    if is_clear(1, fits):
        return mention.model_copy(update={"objects": tuple(fits), "candidates": ()})
    if is_ambiguous(1, fits) and fits.issuperset(mention.objects):
        return mention.model_copy(update={"candidates": tuple(sorted(fits))})
    return None


def _anchors_hold(utterance: Utterance, ground: CommonGround) -> bool:
    for mention in utterance.mentions:
        if (anchor := utterance.anchor_of(mention)) and (relation := mention.description.relation):
            related = (ground.in_view.neighbours(id_).get(relation, NO_FIT).sure for id_ in anchor.objects)
            if not all(each.issuperset(mention.objects) for each in related):
                return False
            if not set(mention.objects).isdisjoint(anchor.candidates):
                return False
    return True


def _holds(moment: Moment, ground: CommonGround, items: Items) -> bool:
    """Whether an utterance keeps all its labels on this other ground."""
    said = moment.utterance
    if not ground.in_view.plain >= moment.ground.in_view.plain & _concerned(said):
        return False
    if any(_relabelled(mention, ground, moment.among) is not mention for mention in said.mentions):
        return False
    return _anchors_hold(said, ground) and (
        moment.speaker == "user" or _call_holds(moment.turn, moment.ground, ground, items)
    )


def _call_holds(turn: Turn, before: CommonGround, after: CommonGround, items: Items) -> bool:
    call = turn.call
    if call is None or call.name not in ("search", "similar"):
        return True
    old, new = (CatalogApi(ground.appearance.domain, ground) for ground in (before, after))
    again = new.search(call.constraints)
    if again != old.search(call.constraints):
        return False
    rests_on_items = call.name == "similar" or not turn.assistant.objects  # and not only on the ids found
    if rests_on_items and not items.keys().isdisjoint(again.found):
        return False
    if not call.found:
        missed = new.near_misses(call)
        return missed == old.near_misses(call) and items.keys().isdisjoint(missed)
    if turn.assistant.objects:
        return True
    if turn.assistant.intent is Intent.REQUEST_REFINE:
        return after.in_view.plain >= before.in_view.plain.intersection(call.found)
    return after.in_view.plain.isdisjoint(call.found)  # or it could now point one out
