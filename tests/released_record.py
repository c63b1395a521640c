"""The words, labels and study figures that the commands read from a corpus, as kept beside each released one."""

import json

EXPORTED_FIELDS = ("transcript", "transcript_annotated", "system_transcript", "system_transcript_annotated")
AS_RELEASED = {"best": "best+unread"}  # 0.1.0 exported a model's lines without a blind reading


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def exported_dialogs(run, corpus, out, text):
    run("export", corpus, out, "--format", "simmc2.1", "--text", AS_RELEASED.get(text, text))
    dialogs = [
        dialog
        for path in sorted(out.glob("*dials_dstc11_*.json"))
        if "retrieval" not in path.name
        for dialog in read_json(path)["dialogue_data"]
    ]
    return {
        str(dialog["dialogue_idx"]): [{field: turn[field] for field in EXPORTED_FIELDS} for turn in dialog["dialogue"]]
        for dialog in dialogs
    }


def exported_boxes(run, corpus, out):
    run("export", corpus, out, "--format", "coco")
    return [
        [each["image_id"], *each["bbox"], each["area"]]
        for each in read_json(out / "annotations/instances_train.json")["annotations"]
    ]


def exported_questions(run, corpus, out):
    run("qa", "export", corpus, out)
    return read_json(out / "squad_train.json")["data"]


def read_record(run, corpus, scratch):
    return {
        **{text: exported_dialogs(run, corpus, scratch / text, text) for text in ("template", "best", "human")},
        "boxes": exported_boxes(run, corpus, scratch / "coco"),
        "questions": exported_questions(run, corpus, scratch / "questions"),
        **{
            f"{study} status": json.loads(run(study, "status", corpus, "--json").stdout)
            for study in ("paraphrase", "qa")
        },
    }


def within(found, recorded):
    """`found` without the fields that `recorded` lacks, since a later release may add some."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: within(found[key], recorded[key]) for key in recorded if key in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return [within(*pair) for pair in zip(found, recorded, strict=True)]
    return found
