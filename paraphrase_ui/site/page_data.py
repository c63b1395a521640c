"""What a task's page is told. Nothing in a verifier's data says which object or option is the label."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ontology.dialog import Utterance
from paraphrase_ui.checker import Verdict
from paraphrase_ui.site.context import MOST_CHARACTERS
from paraphrase_ui.storage.store import Texts, by_line
from paraphrase_ui.study.materials import Material
from paraphrase_ui.study.verification import asked_lines

ROWS_A_STRIP = 2

PageData = dict[str, Any]
Strip = tuple[int, int, int, int]  # left, top, right, bottom


def rewording_data(material: Material) -> PageData:
    lines = [
        {
            "speaker": line.speaker,
            "view": line.view,
            "text": line.utterance.text,
            "pieces": list(_pieces(line.utterance)),
            "mentions": [
                {
                    "text": line.utterance.text[slice(*mention.span)] if mention.span else "",
                    "tone": _tone(mention.role, bool(mention.candidates)),
                    "objects": mention.candidates or mention.objects,
                }
                for mention in line.utterance.mentions
            ],
            "kept": verdict_data(material.check(line, ""))["kept"],
        }
        for line in material.lines
    ]
    return {"views": _views(material), "lines": lines, "most_characters": MOST_CHARACTERS}


def verification_data(material: Material, texts: Texts, second_look: list[int]) -> PageData:
    """A second look shows the template's words, and asks about those lines alone."""
    asked = second_look or asked_lines(material, texts)
    lines = [
        {
            "speaker": line.speaker,
            "view": line.view,
            "text": text if text and not second_look else line.utterance.text,
            "asked": number in asked,
            "points": bool(line.utterance.objects),
            "choices": [{"prompt": each.prompt, "about": each.about, "options": each.options} for each in choices],
        }
        for number, (line, text, choices) in enumerate(
            zip(material.lines, by_line(texts), material.choices, strict=True)
        )
    ]
    return {"views": _views(material), "lines": lines, "second_look": bool(second_look)}


def verdict_data(verdict: Verdict) -> PageData:
    kept = [{"label": each.label, "ok": each.ok} for each in verdict.kept]
    return {"accepted": verdict.accepted, "problems": verdict.problems, "kept": kept}


def _tone(role: str, ambiguous: bool) -> str:
    return "anchor" if role == "anchor" else "ambiguous" if ambiguous else "target"


def _pieces(utterance: Utterance) -> Iterator[PageData]:
    """The text, cut wherever a label starts or ends. Browsers count characters in another way, so spans stay here."""
    marks = [(each.span, _tone(each.role, bool(each.candidates))) for each in utterance.mentions if each.span]
    spans = [value.span for value in utterance.values] + [name.span for name in utterance.requested + utterance.dropped]
    marks += [(span, "value") for span in spans if span]
    cuts = sorted({0, len(utterance.text), *(edge for span, _ in marks for edge in span)})
    for start, end in pairwise(cuts):
        around = [(span[1] - span[0], tone) for span, tone in marks if span[0] <= start and end <= span[1]]
        yield {"text": utterance.text[start:end], "tone": min(around)[1] if around else ""}


def _views(material: Material) -> list[PageData]:
    views = []
    for view in material.views.values():
        width, height = view.frame_size
        shapes = _silhouettes(material.masks[view.id]) if view.id in material.masks else {}
        objects = [{"id": seen.id, **seen.box.model_dump(), "shape": shapes.get(seen.id)} for seen in view.objects]
        pictured = view.id in material.pictures
        views.append({"id": view.id, "width": width, "height": height, "pictured": pictured, "objects": objects})
    return views


@lru_cache(256)
def _silhouettes(mask_file: Path) -> dict[int, list[Strip]]:
    """The strips that cover each object. On a rack the boxes overlap, so a click goes by these."""
    with Image.open(mask_file) as image:
        mask = np.asarray(image)[::ROWS_A_STRIP]
    padded = np.pad(mask, ((0, 0), (1, 1)))
    rows, columns = np.nonzero(padded[:, 1:] != padded[:, :-1])
    owners = padded[rows, columns + 1].tolist()
    strips: dict[int, list[Strip]] = {}
    for owner, row, left, right in zip(owners, rows.tolist(), columns.tolist(), columns[1:].tolist(), strict=False):
        if owner:  # the padding ends every strip within its row
            strips.setdefault(owner - 1, []).append((left, row * ROWS_A_STRIP, right, (row + 1) * ROWS_A_STRIP))
    return strips
