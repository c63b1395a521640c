"""A model's raw reply to a prompt of the chat export, as the fields that the challenge's files would hold."""

import json
import re
from typing import Any

from ontology.records import InputError, shallow
from scenetalk.evaluation.score.entries import STATE_KEYS, BenchmarkTask
from scenetalk.model_server import answer_in

_NUMBER = re.compile(r"(?<![\w.$])\d{1,9}(?!\w|\.\d)")
_NOTHING = re.compile(r"\b(none|nothing|no objects?)\b|\[\s*\]", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\b(yes|no)\b", re.IGNORECASE)


def reply_fields(reply: str, task: BenchmarkTask) -> dict[str, Any]:
    """No fields if the reply does not answer the question."""
    answer = answer_in(reply).removeprefix("Assistant:").strip()
    match task:
        case "disambiguation":
            word = _YES_OR_NO.search(answer)
            return {"disambiguation_label": word[0].lower() == "yes"} if word else {}
        case "candidates" | "coref":
            ids = [int(number) for number in _NUMBER.findall(answer)]
            key = "objects" if task == "coref" else "disambiguation_candidates"
            return {key: ids} if ids or _NOTHING.search(answer) else {}
        case "dst":
            return _state(answer)
        case "response":
            return {"response": answer}
        case "retrieval":
            return {}


def _state(answer: str) -> dict[str, Any]:
    """The first JSON object, whatever prose or code fence surrounds it."""
    try:
        state = shallow(json.JSONDecoder().raw_decode(answer, answer.index("{"))[0], "the reply")
    except (ValueError, RecursionError, InputError):
        return {}
    return {key: state[key] for key in STATE_KEYS if key in state}
