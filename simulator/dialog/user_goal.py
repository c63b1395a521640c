"""A request as the shopper keeps it in mind, so as to notice a wrong reply and to ask again."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ontology.acts import Intent
from ontology.dialog import ApiCall
from ontology.flow import Move, Purpose, Reference
from ontology.slots import Constraint
from simulator.dialog.catalog_api import CatalogApi
from simulator.perception.appearance import Appearance
from simulator.reference import habits
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer

SEARCHES = (Intent.REQUEST_GET, Intent.INFORM_REFINE, Intent.INFORM_GET)


class UserGoal(Struct, frozen=True):
    request: Move
    constraints: tuple[Constraint, ...]  # all of them, where a refinement says only what changes

    @classmethod
    def behind(cls, request: Move, search: tuple[Constraint, ...]) -> "UserGoal":
        return cls(request, search if request.intent is Intent.INFORM_REFINE else request.constraints)

    @property
    def is_search(self) -> bool:
        return self.request.intent in SEARCHES

    def search(self, ground: CommonGround) -> ApiCall:
        """The call that serves a search, or a request for something similar."""
        api = CatalogApi(ground.appearance.domain, ground)
        if self.request.targets:
            return api.similar(self.request.objects[0], self.request.requested, self.constraints)
        return api.search(self.constraints)

    def restated(self, targets: tuple[Reference, ...]) -> Move:
        """The whole request once more, with new words for its objects."""
        if self.request.targets:
            return replace(self.request, purpose=None, targets=targets, matched=False, objection=None, last_try=False)
        return Move(Intent.REQUEST_GET, Purpose.REPETITION, constraints=self.constraints)


def look_wrong(offers: Iterable[int], search: ApiCall, appearance: Appearance) -> bool:
    """Whether a shopper can see that one of the offers is not what the search asks for."""
    possible = appearance.seen_to_meet(search.constraints).possible
    return any(id_ in search.objects or id_ not in possible for id_ in offers)


def ask_again(goal: UserGoal, reply: Move, describer: Describer) -> Move | None:
    """The misheard request once more, unless the reply hides the mistake or the shopper finds no words."""
    ground, meant = describer.ground, goal.request.objects
    if reply.intent is Intent.REQUEST_DISAMBIGUATE:
        noticed = True
    elif goal.is_search:
        search = goal.search(ground)
        slots, wanted = ground.appearance.domain.slots, {(one.slot, one.value) for one in search.constraints}
        restated = reply.constraints if reply.restates else ()
        misquoted = any(slots[said.slot].visible and (said.slot, said.value) not in wanted for said in restated)
        noticed = misquoted or look_wrong(reply.objects, search, ground.appearance)
    else:
        if reply.intent is Intent.CONFIRM_ADD_TO_CART:
            meant = tuple(id_ for id_ in meant if id_ not in ground.cart)
        noticed = not set(reply.objects).issuperset(meant)
    if not noticed:
        return None
    targets = describer.each(meant, habits.SHOPPER_LATER)
    return goal.restated(targets) if targets or not meant else None
