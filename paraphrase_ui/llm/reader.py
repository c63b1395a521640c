"""What the blind reader is asked, and how its reply is read. It sees new lines, and no original or label."""

import re
from collections.abc import Mapping, Sequence

from ontology.slots import WISH
from paraphrase_ui.llm.lines import AS_TEXT, quoted, script
from paraphrase_ui.llm.model import Message
from paraphrase_ui.llm.readings import FIELDS, Reading
from paraphrase_ui.llm.terms import COUNTS, Terms, Vocabulary

MOST_LISTED = 60  # values of a slot; of more, such as brands, the reader copies the one that it meets
INSTRUCTION = """\
You annotate lines from a conversation in a shop. Some lines may be missing. {as_text} \
Report only what each line itself says. Never correct it, and never fill it in from other lines.
Reply with one row for each line and nothing else: its number, its act, and those fields that apply, each after "|".

A shopper's act is one of:
search: starts looking for something
refine: changes the last search, or says which sort they prefer
ask: asks for facts about items, or which of them have what is wanted
correct: asks again, having named the wrong item
similar: wants something like an item
compare: asks how items compare
buy: decides to take items
clarify: says which item was meant
An assistant's act is one of:
offer: points out items that match
nearest: has no real match, and offers the nearest item
sorry: has no match or sees no such item, and offers nothing
hidden: has a match, but cannot point it out
tell: gives or compares facts
added: confirms what goes in the cart
which: asks which item is meant
narrow: asks which sort the shopper prefers
repeat: asks to hear it again
The act is "wrong" if the line does none of these, makes no sense, takes itself back, or is the other speaker's to say.

Fields:
item: a particular thing, with all that the line says of its looks, place, past and facts, or just "it". \
One field for each thing, in order; things described together, as in "the two red ones", are one.
wanted: properties of what is searched for, is not in stock, or can be chosen from. \
Add "for partner", "for parent", "for sibling" or "for friend" if it is said to be for one.
about: names of properties that are asked for, to be compared, to be the same, or unknown
drops: names of properties that no longer matter
complaint: the name of the property for which the shopper turns down earlier items ({noun}, if none is named)
claims: any other claim or promise about goods, such as a discount. Opinions, advice and small talk are none.

Properties, with their values. If a line's word means none of them, copy the word.
{properties}
A number may follow: under, over, at most, at least. Copy any other unit, but no scale such as "out of 5". \
A value that an item lacks follows "not". \
An item said to beat or equal another has "lower", "higher" or "same" and the property.

Other terms for an item:
two, three, several
on the left, on the right, in the middle, in the front, in the back, top row, bottom row
leftmost, rightmost, topmost (the top one, on top), bottommost, nearest, farthest (at the very back), \
second from the left, third from the right
on the X, on the left X (or right, middle, front, back), near the X, where X is one of: {fixtures}. \
"The top shelf" is: top row, on the shelf.
left of, right of, next to, above, below, behind, in front of: with the other item's terms in brackets
shown (offered earlier; with first, second or third if counted), asked about, mentioned (talked about, looked at), \
in the cart (already), other"""
# From another kind of shop, so that a model which copies it recovers no label.
EXAMPLE = {
    0: "Hi! Got a folding bike under 12 kilos? It's for my dad.",
    1: "Try the silver one on the far left, behind that tandem.",
    2: "How heavy is it, next to the copper bike you showed me?",
    3: "The silver one is lighter, at 11 kg. The copper bike weighs 14 kg.",
    4: "That's too heavy. Ring up the silver one, and no, don't.",
    6: "Both are too heavy for me. Any frame will do.",
}
EXAMPLE_READ = """\
1. search | wanted: frame = folding, type = bike, weight = under 12 kg, for parent
2. offer | item: color = silver, leftmost, behind (type = tandem)
3. compare | item: it | item: color = copper, type = bike, shown | about: weight
4. tell | item: color = silver, weight = 11 kg, lower weight | item: color = copper, type = bike, weight = 14 kg
5. wrong
7. refine | drops: frame | complaint: weight"""

_FIELD = re.compile(rf"(?i)\b(item|{'|'.join(name.removesuffix('s') for name in FIELDS)})s?(?: ?\d)?[*_\"]*\s*:")
_ACT = re.compile(r"(?i)[\W_]*(?:act\W+)?([a-z]+)[\W_]*")


def reading_request(lines: Mapping[int, str], vocabulary: Vocabulary) -> list[Message]:
    domain = vocabulary.domain
    instruction = INSTRUCTION.format(
        as_text=AS_TEXT,
        noun=vocabulary.names[domain.noun],
        properties="\n".join(_property(name, vocabulary) for name in domain.slots),
        fixtures=_listed([kind.words[0] for kind in domain.grammar.fixtures.values()]),
    )
    example = Message("user", script(EXAMPLE)), Message("assistant", EXAMPLE_READ)
    return [Message("system", instruction), *example, Message("user", script(lines))]


def reading_in(rows: Sequence[str], vocabulary: Vocabulary) -> Reading | None:
    """None if it does not start with an act."""
    head, *parts = _FIELD.split(" ".join(rows))
    if not (named := _ACT.fullmatch(head)):
        return None
    act, items, fields = named[1].lower(), [], dict.fromkeys(FIELDS, Terms())
    for label, text in zip(parts[::2], parts[1::2], strict=True):
        name = next((name for name in FIELDS if name.startswith(label.lower())), "item")
        if name == "item" or (name, act) == ("wanted", "which"):
            items.append(vocabulary.terms_in(text))
        elif name in ("wanted", "claims"):
            fields[name] |= vocabulary.terms_in(text, searched=True) - {COUNTS[None]}
        else:
            fields[name] |= vocabulary.slots_in(text, searched=name != "about")
    return Reading(act, tuple(items), fields)


def _property(name: str, vocabulary: Vocabulary) -> str:
    slot, values = vocabulary.domain.slots[name], vocabulary.values[name]
    if slot.kind == "number":
        grades = (f"{grade} ({_listed(slot.grades[grade].words)})" for grade in values)
        said = ", ".join([f"a number such as {slot.amount(4)}", *grades])
    elif name == WISH and slot.wishes:
        said = ", ".join(f"{wish} ({_listed(slot.words_for(wish))})" for wish in values)
    else:
        said = _listed(values) if len(values) <= MOST_LISTED else "as the line spells it"
    hint = " (all that an item comes in)" if slot.kind == "list" and not slot.visible else ""
    return f"{vocabulary.names[name]}{hint}: {said}"


def _listed(words: Sequence[str]) -> str:
    """Quoted only where they could be taken for more than words."""
    return ", ".join(one if re.fullmatch(r"[\w' -]{1,40}", one) else quoted(one) for one in words)
