"""Frames and scenes as short strings that a language model reads and writes."""

import re
from collections.abc import Iterable
from typing import Any

from scenetalk.baselines.dialogs import Frame, Turn
from scenetalk.baselines.scenes import Scenes


def state_text(state: Frame) -> str:
    """' ask: get | with sizes = [ S, M ] | asks price; brand | objects 3 | unclear 6 24', without the empty parts."""
    parts = {"with": _slots(state.slots), "asks": "; ".join(state.requested), "objects": _ids(state.objects)}
    clarity = [f"unclear {_ids(state.candidates)}"] if state.ambiguous else []
    return _spaced(" | ".join([_act(state.act), *(f"{tag} {text}" for tag, text in parts.items() if text), *clarity]))


def parse_state(text: str) -> Frame:
    """The inverse of `state_text`. What a model garbles or leaves out comes back empty."""
    act, *rest = (part.strip() for part in text.split("|"))
    parts = {tag: contents for tag, _, contents in (part.partition(" ") for part in reversed(rest))}
    pairs = (pair.split("=", 1) for pair in parts.get("with", "").split(";") if "=" in pair)
    return Frame(
        act.replace(": ", ":").replace(" ", "_").upper(),
        {name.strip(): _parse_value(value.strip()) for name, value in pairs},
        tuple(dict.fromkeys(name.strip() for name in parts.get("asks", "").split(";") if name.strip())),
        _parse_ids(parts.get("objects", "")),
        "unclear" in parts,
        _parse_ids(parts.get("unclear", "")),
    )


def plan_text(plan: Frame) -> str:
    return _spaced(f"{_act(plan.act)} | {_ids(plan.objects)} | {_slots(plan.slots)}")


def request_text(turn: Turn) -> str:
    return _spaced(f"User: {turn.request}")


def reply_text(turn: Turn) -> str:
    """A finished reply, as history."""
    shown = f"< {_ids(turn.shown)} >" if turn.shown else ""
    return _spaced(f"System: {turn.reply or ''} {shown}")


def scene_text(scenes: Scenes, scene: str) -> str:
    """Each id follows its description, so that a model finds it by continuing the words that it has just read."""
    return _spaced("Scene: " + " ".join(f"{scenes.description(seen)} {seen.index}" for seen in scenes.objects(scene)))


def _spaced(text: str) -> str:
    return " " + " ".join(text.split())


def _act(act: str) -> str:
    return act.lower().replace(":", ": ").replace("_", " ")


def _ids(ids: Iterable[int]) -> str:
    return " ".join(map(str, ids))


def _parse_ids(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(int, re.findall(r"[0-9]{1,9}", text))))


def _slots(slots: dict[str, Any]) -> str:
    return "; ".join(
        f"{name.removeprefix('Object ID: ')}: {_slots(value)}"
        if isinstance(value, dict)
        else f"{name} = {_value(value)}"
        for name, value in slots.items()
    )


def _value(value: Any) -> str:
    return f"[ {', '.join(map(str, value))} ]" if isinstance(value, list) else str(value)


def _parse_value(text: str) -> str | list[str]:
    if text.startswith("["):
        return [part.strip() for part in text.strip("[]").split(",") if part.strip()]
    return text
