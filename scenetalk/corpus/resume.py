"""Whether a run may go on with what an earlier one left in its folder."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from ontology.records import InputError
from scenetalk.corpus.manifest import Recipe
from scenetalk.corpus.versions import version_differences

DIFFERENCES_NAMED = 3


def refuse_another_recipe(out: Path, earlier: Recipe, wanted: Recipe) -> None:
    """All must be the same, except that pictures may be added."""
    # Versions come first: another one may have other settings and phrases, which no command could repeat.
    if differences := version_differences(earlier.versions, wanted.versions, "there", "now"):
        raise InputError(
            f"{out}: was made with other versions ({'; '.join(differences)}); install those, or name a new folder"
        )
    if earlier.fingerprint != wanted.fingerprint:
        differences = [
            *_differences("seed", earlier.seed, wanted.seed),
            *_differences("", earlier.settings.model_dump(mode="json"), wanted.settings.model_dump(mode="json")),
            *_changed_inputs(earlier, wanted),
        ]
        cause = "; ".join(differences[:DIFFERENCES_NAMED]) or "its fingerprint differs"
        raise InputError(f"{out}: holds another corpus ({cause}); repeat its settings, or name a new folder")
    if earlier.picture is not None and wanted.picture is None:
        raise InputError(f"{out}: was started with pictures; leave out --no-images, or name a new folder")
    if earlier.picture is not None and earlier.picture != wanted.picture:
        cause = "; ".join(_differences("picture", earlier.picture, wanted.picture))
        raise InputError(f"{out}: holds other pictures ({cause}); repeat their settings, or name a new folder")


def _differences(name: str, earlier: object, wanted: object) -> Iterator[str]:
    if isinstance(earlier, dict) and isinstance(wanted, dict):
        for key in earlier | wanted:
            yield from _differences(f"{name}.{key}" if name else key, earlier.get(key), wanted.get(key))
    elif earlier != wanted:
        yield f"{name} is {_shown(earlier)} there and {_shown(wanted)} now"


def _shown(value: object) -> str:
    return "unset" if value is None else "set" if isinstance(value, dict) else orjson.dumps(value).decode()


def _changed_inputs(earlier: Recipe, wanted: Recipe) -> Iterator[str]:
    if earlier.settings.domains == wanted.settings.domains:
        for name in earlier.inputs | wanted.inputs:
            if earlier.inputs.get(name) != wanted.inputs.get(name):
                yield f"{name} has changed"
