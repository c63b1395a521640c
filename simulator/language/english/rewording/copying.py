"""Whether a rewording is new enough to be one."""

import math
from difflib import SequenceMatcher

from ontology.dialog import Utterance
from simulator.language.english.reading.words import content_words

NEW_SHARE = 0.2  # of the original's words outside its labels
SHORT = 6  # words; up to here one new word is enough


def is_near_copy(text: str, original: Utterance) -> bool:
    """Case, punctuation, contractions, articles and words such as "please" count for nothing, and so do cuts."""
    old, new = content_words(original.text), content_words(text)
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    if len(old) > SHORT and blocks[0].size == len(old):
        return True  # the whole of it, with something stuck on
    spans = [label.span for label in original.labels if label.span]
    outside = "".join(" " if any(a <= at < b for a, b in spans) else char for at, char in enumerate(original.text))
    needed = 1 if min(len(old), len(new)) <= SHORT else max(2, math.ceil(NEW_SHARE * len(content_words(outside))))
    return len(new) - sum(block.size for block in blocks) < needed
