"""Whether a rewording is new enough to be one."""

import math
import re
from collections import Counter

from ontology.dialog import Utterance
from simulator.language.english.reading.words import Words, content_of, content_words

NEW_SHARE = 0.2  # of the original's words outside its labels
SHORT = 6  # words; up to here one new word is enough
TERSE = 0.4  # of the original's words
LIFTED = 3  # words outside labels; a sentence that has this many is more than anyone would say by chance


def is_near_copy(words: Words, original: Utterance) -> bool:
    """Order, case, marks, contractions, articles and words such as "please" count for nothing.

    A line needs new words, unless it is terse: it does without half of the original's words outside its labels, or
    without many of all its words. To lift one sentence out of it is not to be terse.
    """
    spans = [label.span for label in original.labels if label.span]
    outside = "".join(" " if any(a <= at < b for a, b in spans) else char for at, char in enumerate(original.text))
    old, new, frame = content_words(original.text), content_of(words), Counter(content_words(outside))
    if len(old) > SHORT and f" {' '.join(old)} " in f" {' '.join(new)} ":
        return True  # the whole of it, with something stuck on
    needed = 1 if min(len(old), len(new)) <= SHORT else max(2, math.ceil(NEW_SHARE * frame.total()))
    fresh, dropped = (Counter(new) - Counter(old)).total(), (Counter(old) - Counter(new)).total()
    if fresh >= needed:
        return False
    kept = (Counter(new) - (Counter(old) - frame) & frame).total()
    sentences = [content_words(sentence) for sentence in re.split(r"(?<=[.?!]) ", original.text)]
    if not dropped or (kept >= LIFTED and new in sentences):
        return True
    return 2 * kept > frame.total() and dropped * (1 + fresh) < TERSE * len(old)
