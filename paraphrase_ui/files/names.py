"""The names by which a result finds its way back. Each starts with a letter, or a spreadsheet might see a number."""

import re

from ontology.dialog import Speaker
from ontology.spreadsheets.tables import name_key

SPEAKER_NAMES: dict[Speaker, str] = {"user": "shopper", "assistant": "assistant"}


def task_name(dialog: int, key: str) -> str:
    return f"d{dialog}-{key}"


def parse_task_name(name: str) -> tuple[int, str] | None:
    """The dialog's id and key."""
    found = re.fullmatch(r"d([0-9]{1,12})-([0-9a-f]{32})", name.lower())
    return (int(found[1]), found[2]) if found else None


def line_name(turn: int, speaker: Speaker) -> str:
    return f"{SPEAKER_NAMES[speaker]}_{turn + 1}"


def parse_line_name(name: str) -> tuple[int, Speaker] | None:
    """The turn, from 0, and its speaker."""
    found = re.fullmatch(r"(shopper|assistant)([1-9][0-9]{0,3})", name_key(name))
    return (int(found[2]) - 1, "user" if found[1] == "shopper" else "assistant") if found else None
