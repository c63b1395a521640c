"""What the speakers see and know at each utterance of a dialog, replayed from its labels."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import NamedTuple

from ontology.acts import Intent
from ontology.dialog import Dialog, Mention, Objection, SlotValue, Speaker, Turn, Utterance
from ontology.domain import Domain
from ontology.flow import Move, Purpose, Reference
from ontology.slots import Constraint
from ontology.view import View
from simulator.perception.appearance import Appearance
from simulator.perception.fit import Ids
from simulator.perception.statistics import CatalogStatistics
from simulator.perception.views import PerceivedView
from simulator.reference.common_ground import CommonGround


class Moment(NamedTuple):
    """An utterance, and what was known just before it."""

    turn: Turn
    speaker: Speaker
    utterance: Utterance
    ground: CommonGround
    among: Ids | None  # the few objects that its mentions choose among
    former: tuple[Constraint, ...]  # the search before this turn
    told: tuple[SlotValue, ...]  # every value said before it
    objection: Objection | None = None  # with which the shopper's line starts

    @property
    def domain(self) -> Domain:
        return self.ground.appearance.domain

    @property
    def in_force(self) -> tuple[Constraint, ...]:
        """The constraints of the search that this turn makes, if it makes one."""
        return self.turn.call.constraints if self.turn.call else ()


def replay(dialog: Dialog, views: Mapping[str, View], domain: Domain) -> Iterator[Moment]:
    """Turn `n` has the moments `2n` and `2n + 1`."""
    perceived = {id_: PerceivedView(views[id_], domain) for id_ in dialog.views}
    appearance = Appearance(CatalogStatistics(domain), [in_view.view for in_view in perceived.values()])
    ground = CommonGround(appearance, perceived[dialog.turns[0].view])
    exchanges: list[tuple[Move, Move]] = []
    former: tuple[Constraint, ...] = ()
    told: tuple[SlotValue, ...] = ()
    candidates: Ids | None = None
    for turn in dialog.turns:
        if perceived[turn.view] is not ground.in_view:
            ground.move_to(perceived[turn.view])
        objection = None if exchanges else dialog.goals[turn.goal].objection
        yield Moment(turn, "user", turn.user, copy(ground), candidates, former, told, objection)
        told += turn.user.values
        exchanges.append((_move(turn.user), _move(turn.assistant)))
        exchanges[0][0].purpose = Purpose.CORRECTION if dialog.goals[turn.goal].corrects else None
        asks = turn.assistant.intent is Intent.REQUEST_DISAMBIGUATE
        unclear = turn.user.ambiguous_mention
        candidates = Ids(unclear.candidates) if asks and unclear and not turn.heard else None
        request = turn.call.objects if turn.heard and turn.call else exchanges[0][0].objects
        ground.attend_to(() if asks else request)
        serves_objects = turn.call is not None and turn.call.name in ("lookup", "sift", "add_to_cart")
        among = Ids(request) if serves_objects else candidates
        yield Moment(turn, "assistant", turn.assistant, copy(ground), among, former, told)
        told += turn.assistant.values
        former = turn.state.constraints
        if turn.heard or not asks:
            ground.finish_goal(exchanges, turn.heard.objects if turn.heard else None)
            exchanges = []


def _move(utterance: Utterance) -> Move:
    def reference(mention: Mention) -> Reference:
        anchor = utterance.anchor_of(mention)
        return Reference(
            mention.description, mention.objects, mention.candidates, reference(anchor) if anchor else None
        )

    targets = tuple(reference(mention) for mention in utterance.mentions if mention.role == "target")
    options = tuple(reference(mention) for mention in utterance.mentions if mention.role == "option")
    return Move(utterance.intent, targets=targets, options=options)
