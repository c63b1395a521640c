"""What the writer is asked, and how its reply is read."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import orjson

from ontology.dialog import Dialog, Need
from paraphrase_ui.llm.lines import AS_TEXT, Lines, quoted, script
from paraphrase_ui.llm.model import Message
from paraphrase_ui.llm.terms import RECIPIENTS, Vocabulary
from paraphrase_ui.text.debris import has_debris

INSTRUCTION = f"""\
You rewrite a conversation in a shop so that it sounds like real people and hangs together. {AS_TEXT}
Say every line in other words, with at least two new words, and more in a long line. It must do what it did before.
Keep every name, number, limit, reason and comparison, and every detail of an item: its looks, its sort, its place, \
and that it came up before. Keep items in their order. Add no fact, wish or detail, even from another line: \
where a line says "it" or "that one", do not name the item.
Reply with the numbered lines and nothing else."""
# From another kind of shop, so that what a model copies from it is refused.
EXAMPLE = {
    0: "Do you have a folding bike under 12 kg?",
    1: "How about the silver one on the left?",
    2: "What does it weigh?",
}
EXAMPLE_REWRITTEN = {
    0: "I'm after a folding bike, anything under 12 kg.",
    1: "Take a look at that silver one on the left.",
    2: "And how heavy is it?",
}
TASK = "Rewrite each line in other words:"

_STRING = re.compile(r'(".*"),?\s*\}?')
_TALK_OF_THE_TASK = re.compile(
    r"(?i)\b(?:paraphras|rephras|reword|rewrit|(?:the|this) (?:original|sentence)\b|as an AI\b|language model"
    r"|(?:can.?t|cannot|unable to) (?:help|assist|comply) with (?:that|this)(?: request)?[.!]"
    r"|(?:shopper|assistant|item|wanted):|annotat|instructions?\b)|\|"
)


def originals(dialog: Dialog) -> Lines:
    return dict(enumerate(utterance.text for turn in dialog.turns for utterance in (turn.user, turn.assistant)))


def writing_request(
    dialog: Dialog, vocabulary: Vocabulary, drafts: Lines, problems: Mapping[int, Sequence[str]]
) -> list[Message]:
    """With drafts, it shows them and asks only for the lines that have problems. It does not grow with each try."""
    lines = originals(dialog)
    messages = [
        Message("system", INSTRUCTION),
        Message("user", f"{TASK}\n{script(EXAMPLE)}"),
        Message("assistant", script(EXAMPLE_REWRITTEN)),
        Message("user", f"{_background(dialog, vocabulary)}\n{TASK}\n{script(lines)}"),
    ]
    if not drafts:
        return messages
    again = (
        f"{script({place: lines[place]})}\n   Mend: {quoted(' '.join(found))}"
        for place, found in sorted(problems.items())
    )
    request = "\n".join(
        ["These lines failed. Mend what is noted, and rewrite only these, under the same numbers:", *again]
    )
    return [*messages, Message("assistant", script(drafts)), Message("user", request)]


def line_in(rows: Sequence[str]) -> str:
    """Without the quotation marks or emphasis that a model may put around it."""
    line = "\n".join(rows)
    if string := _STRING.fullmatch(line):
        with suppress(ValueError):
            return str(orjson.loads(string[1])).strip()
    return line.strip('"“”* ')


def is_more_than_a_line(line: str, original: str) -> bool:
    talks_of_the_task = _TALK_OF_THE_TASK.search(line) and not _TALK_OF_THE_TASK.search(original)
    return len(line.splitlines()) > 1 or has_debris(line) or bool(talks_of_the_task)


def _background(dialog: Dialog, vocabulary: Vocabulary) -> str:
    notes = [f"The shopper's style is {quoted(dialog.style)}."]
    if needs := [quoted(words) for need in dialog.needs if (words := _need_in_words(need, vocabulary))]:
        notes.append(f"The shopper needs {', then '.join(needs)}. No line may tell more of that than it does now.")
    if vague := [str(2 * index + 1) for index, turn in enumerate(dialog.turns) if turn.user.ambiguous_mention]:
        notes.append(f"Which item is meant must stay just as unclear in line {', '.join(vague)}.")
    return " ".join(notes)


def _need_in_words(need: Need, vocabulary: Vocabulary) -> str:
    demands = [term for one in need.demands for term in vocabulary.of_value(one)]
    likes = [f"ideally {term}" for one in need.likes for term in vocabulary.of_value(one)]
    return ", ".join(filter(None, (*demands, *likes, RECIPIENTS.get(need.for_whom))))
