"""What a model or its server leaves in a line, and no speaker says."""

import re

_DEBRIS = re.compile(
    r"</?[A-Za-z|][^<>]*>|\[/?THINK\]|◁"  # tags
    r"""|[\[{]\s*['"{]|```"""  # data and code
    r"|\[key\]|[\x00-\x08\x0e-\x1f\x7f\ufffd]"  # a hidden key, control characters and broken ones
)


def has_debris(line: str) -> bool:
    return bool(_DEBRIS.search(line))
