"""Cards as the files of a spreadsheet, Label Studio or Turkle. `pictures` is what goes before a picture's name."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

import jinja2

from ontology.records import pretty_json
from paraphrase_ui.files.cards import GUIDELINES, Card, CardLine
from paraphrase_ui.files.names import SPEAKER_NAMES

Deck = Sequence[Card]  # the cards of one dialog

SHEET_COLUMNS = ("task", "line", "picture", "original", "keep", "paraphrase", "worker")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def sheet(decks: Iterable[Deck], pictures: str) -> bytes:
    """A row for each line. Without the byte order mark, Excel garbles all but ASCII."""
    rows = (
        (card.task, line.name, pictures + card.picture, line.text, "\n".join((line.purpose, *line.keep)), "", "")
        for deck in decks
        for card in deck
        for line in card.lines
    )
    return _csv(SHEET_COLUMNS, rows).encode("utf-8-sig")


def turkle_batch(decks: Iterable[Deck], pictures: str) -> bytes:
    """A row for each dialog, in ASCII on one line, since Mechanical Turk refuses emoji and Turkle a byte order mark."""
    rows = ((deck[0].task, _script_json([_turkle_card(card, pictures) for card in deck])) for deck in decks)
    return _csv(("task", "cards"), rows).encode("ascii")


def label_studio_tasks(decks: Iterable[Deck], pictures: str) -> bytes:
    """A task for each turn: a project has one fixed form, which dialogs of different lengths would not fit."""
    tasks = [{"data": _label_studio_data(deck, card, pictures)} for deck in decks for card in deck]
    return pretty_json(tasks)


def fixed_file(name: str) -> bytes:
    """One of the forms or guides in templates/."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(guidelines=GUIDELINES, speakers=SPEAKER_NAMES.values()).encode()


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    # The apostrophe keeps a spreadsheet from running a cell as a formula.
    writer.writerows(
        [f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _script_json(value: object) -> str:
    """JSON that can neither end the script element it is pasted into nor be taken for a ${placeholder}."""
    return re.sub(r"[<>&'$]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, separators=(",", ":")))


def _turkle_card(card: Card, pictures: str) -> dict[str, object]:
    return {"picture": pictures + card.picture, "lines": [line.model_dump() for line in card.lines]}


def _label_studio_data(deck: Deck, card: Card, pictures: str) -> dict[str, object]:
    earlier = [f"{line.speaker}: {line.text}" for past in deck[: card.turn - 1] for line in past.lines]
    data: dict[str, object] = {
        "task": card.task,
        "turn": card.turn,
        "picture": pictures + card.picture,
        "earlier": "\n".join(earlier) or "This is the start of the dialog.",
    }
    for speaker, line in zip(SPEAKER_NAMES.values(), card.lines, strict=True):
        data |= {f"{speaker}_original": line.text, f"{speaker}_keep": _bullets(line)}
    return data


def _bullets(line: CardLine) -> str:
    return "\n".join((line.purpose, *(f"• {instruction}" for instruction in line.keep)))
