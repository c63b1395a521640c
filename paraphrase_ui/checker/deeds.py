"""What a line does, apart from what it is about."""

from typing import NamedTuple

from ontology.acts import Intent
from ontology.dialog import Speaker, Turn


class Deed(NamedTuple):
    claim: str  # the judge reads a line together with this; to change it is to train the judge again
    advice: str


DEEDS = {
    "search": Deed("I want one.", "Say that the shopper is looking for it."),
    "waive": Deed("It does not matter.", "Say that it no longer matters to the shopper."),
    "ask": Deed("I want to know.", "Keep it a question or a request."),
    "similar": Deed("I want something similar.", "Ask for something similar."),
    "compare": Deed("I want a comparison.", "Ask for a comparison."),
    "buy": Deed("I am buying it.", "Say that the shopper wants to buy it, or wants it in the cart."),
    "clarify": Deed("I mean that one.", "Say which item the shopper means."),
    "offer": Deed("I suggest it.", "Suggest the item, and promise nothing more."),
    "near_miss": Deed("It is close.", "Suggest the item as the nearest thing, and say how it differs."),
    "lack": Deed("We have none.", "Say that nothing was found, and offer nothing."),
    "hide": Deed("It is out of sight.", "Say that the store has one, but that it is hard to point out from here."),
    "tell": Deed("That is a fact.", "State the facts as true, and promise nothing more."),
    "confirm": Deed("I added it.", "Say that it goes in the cart."),
    "which": Deed("I ask which one.", "Ask which item is meant."),
    "repeat": Deed("Please repeat it.", "Ask to hear it again."),
    "narrow": Deed("I ask what you prefer.", "Ask what the shopper would like."),
}
_BY_INTENT = {
    Intent.ASK_GET: "ask",
    Intent.INFORM_GET: "similar",
    Intent.REQUEST_COMPARE: "compare",
    Intent.REQUEST_ADD_TO_CART: "buy",
    Intent.INFORM_DISAMBIGUATE: "clarify",
    Intent.INFORM_COMPARE: "tell",
    Intent.CONFIRM_ADD_TO_CART: "confirm",
    Intent.REQUEST_DISAMBIGUATE: "which",
}


def deed_of(turn: Turn, speaker: Speaker) -> str:
    if speaker == "user":
        return "waive" if turn.user.dropped else _BY_INTENT.get(turn.user.intent, "search")
    if turn.asks_to_hear_again:
        return "repeat"
    if turn.assistant.intent is not Intent.INFORM_GET:
        return _BY_INTENT.get(turn.assistant.intent, "narrow")
    found = turn.call is not None and turn.call.found
    if not turn.assistant.objects:
        return "hide" if found else "lack"
    if turn.call is None or turn.call.name == "lookup":
        return "tell"
    return "offer" if found else "near_miss"
