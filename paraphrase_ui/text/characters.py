"""Characters that a reader cannot see, which no route accepts in a worker's text."""

import regex

# Unicode's emoji standard (UTS 51) builds some visible signs from invisible parts: pictures with a joiner between
# them, and a black flag with a region's name in tags. Other tags stay refused, since they can hide any text.
_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0f]{0,2}"
_REGIONS = "|".join("".join(chr(0xE0000 + ord(letter)) for letter in name) for name in ("gbeng", "gbsct", "gbwls"))
_EMOJI = regex.compile(rf"\U0001f3f4(?:{_REGIONS})\U000e007f|{_PICTURE}(?:\u200d{_PICTURE})*")
_INVISIBLE = regex.compile(r"\p{Other}")


def has_invisible_characters(text: str) -> bool:
    return any(not character.isspace() for character in _INVISIBLE.findall(without_emoji(text)))


def without_emoji(text: str) -> str:
    return _EMOJI.sub("", text)
