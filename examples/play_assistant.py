"""An assistant that has no eyes: it reads searches off the shopper's words, and guesses which object is meant.

scenetalk play out/demo out/blind --assistant examples/play_assistant.py:Blind
"""

import re


class Blind:
    def reply(self, observation):
        text, catalog = observation["text"].lower(), observation["catalog"]
        # The catalog understands plurals and synonyms, so try each word as a type and as a color.
        wanted = {
            slot: word
            for word in re.findall(r"[\w-]+", text)
            for slot in ("type", "color")
            if catalog.search({slot: word})
        }
        objects = catalog.search(wanted)[:1] if wanted else []
        if not objects:
            return {"act": "INFORM:GET", "objects": [], "text": "I have nothing like that."}
        if re.search(r"\b(cart|basket|I'll take)\b", text, re.IGNORECASE):
            return {"act": "CONFIRM:ADD_TO_CART", "objects": objects, "text": "It is in your cart."}
        facts = [
            f"The {catalog.slots[slot].words[0]} is {', '.join(value) if isinstance(value, tuple) else value}."
            for slot, value in catalog.lookup(objects)[objects[0]].items()
        ]
        return {"act": "INFORM:GET", "objects": objects, "text": " ".join(["How about this one?", *facts])}
