"""SIMMC's four dialog acts and five activities, and the pairs of them that are spoken."""

from enum import StrEnum


class Act(StrEnum):
    INFORM = "INFORM"
    CONFIRM = "CONFIRM"
    REQUEST = "REQUEST"
    ASK = "ASK"


class Activity(StrEnum):
    GET = "GET"
    DISAMBIGUATE = "DISAMBIGUATE"
    REFINE = "REFINE"
    ADD_TO_CART = "ADD_TO_CART"
    COMPARE = "COMPARE"


class Intent(StrEnum):
    REQUEST_GET = "REQUEST:GET"  # shopper: starts a search
    INFORM_REFINE = "INFORM:REFINE"  # shopper: adds, changes or drops a constraint
    ASK_GET = "ASK:GET"  # shopper: asks for facts about objects
    INFORM_GET = "INFORM:GET"  # shopper: wants something like an object; assistant: offers objects or gives facts
    REQUEST_COMPARE = "REQUEST:COMPARE"
    INFORM_COMPARE = "INFORM:COMPARE"
    REQUEST_ADD_TO_CART = "REQUEST:ADD_TO_CART"
    CONFIRM_ADD_TO_CART = "CONFIRM:ADD_TO_CART"
    REQUEST_DISAMBIGUATE = "REQUEST:DISAMBIGUATE"  # assistant: asks which object is meant
    REQUEST_REFINE = "REQUEST:REFINE"  # assistant: asks what matters, as a search is too wide
    INFORM_DISAMBIGUATE = "INFORM:DISAMBIGUATE"  # shopper: says which

    @property
    def act(self) -> Act:
        return Act(self.partition(":")[0])

    @property
    def activity(self) -> Activity:
        return Activity(self.partition(":")[2])


INQUIRIES = (Intent.ASK_GET, Intent.REQUEST_COMPARE)  # requests that facts answer
