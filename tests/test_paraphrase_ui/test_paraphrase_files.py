import csv
import io
import json
import shutil
import xml.etree.ElementTree as ET
from itertools import islice

import numpy as np
import pytest
import xlsxwriter
from crowd import reworded
from PIL import Image

from ontology.records import InputError
from paraphrase_ui.files import writers
from paraphrase_ui.files.cards import task_cards
from paraphrase_ui.files.names import line_name, task_name
from paraphrase_ui.files.pictures import WIDTH
from paraphrase_ui.files.results import read_results
from paraphrase_ui.tasks import dialog_key
from scenetalk.corpus.collected.paraphrases import read_store
from scenetalk.corpus.collected.study import materials_of, open_study
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.paraphrases import tasks as paraphrase_tasks

NOT_ASCII = "I\u2019ve just come from the café. "
ODD = "=SUM(A1) </script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'> ${task} ${x} &amp; 🙂"


@pytest.fixture
def corpus(pictured_corpus, tmp_path):
    return Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "corpus"))


@pytest.fixture(scope="module")
def exports(pictured_corpus, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    for name in ("json", "csv", "label-studio", "turkle"):
        run("paraphrase", "export", pictured_corpus.path, folder / name, "--format", name)
    return folder


@pytest.fixture(scope="module")
def answers(pictured_corpus):
    """Good texts for the first two dialogs, by task and line."""
    found = {}
    for dialog in islice(pictured_corpus.dialogs(), 2):
        names = [line_name(turn, speaker) for turn in range(len(dialog.turns)) for speaker in ("user", "assistant")]
        texts = reworded(materials_of(pictured_corpus)(dialog.id), first=NOT_ASCII)
        found[task_name(dialog.id, dialog_key(dialog))] = dict(zip(names, texts, strict=True))
    return found


def stored(corpus):
    with read_store(corpus) as store:
        return [each for dialog in corpus.dialogs() for each in store.usable(dialog_key(dialog), unread=True)]


def texts_of(paraphrase):
    return [text for turn in paraphrase.texts for text in turn]


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def write_csv(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled_sheet(exports, answers):
    rows = read_csv((exports / "csv/tasks-001.csv").read_bytes())
    return [row | {"paraphrase": answers.get(row["task"], {}).get(row["line"], ""), "worker": "W17"} for row in rows]


def filled_json(exports, answers):
    contents = json.loads((exports / "json/tasks.json").read_bytes())
    for task, lines in zip(contents["tasks"], answers.values(), strict=False):
        task["worker"] = "W17"
        for number, turn in enumerate(task["turns"]):
            for speaker in ("user", "assistant"):
                turn[speaker]["paraphrase"] = lines[line_name(number, speaker)]
    return contents


def flat_annotations(exports, answers):
    tasks = [task["data"] for task in json.loads((exports / "label-studio/tasks-001.json").read_bytes())]
    return [
        data | {"annotator": 17} | {who: lines[f"{who}_{data['turn']}"] for who in ("shopper", "assistant")}
        for data in tasks
        if (lines := answers.get(data["task"]))
    ]


def annotated_tasks(exports, answers):
    tasks = []
    for row in flat_annotations(exports, answers):
        result = [{"from_name": who, "value": {"text": [row.pop(who)]}} for who in ("assistant", "shopper")]
        skipped = {
            "completed_by": 3,
            "was_cancelled": True,
            "result": [{"from_name": "shopper", "value": {"text": ["x"]}}],
        }
        tasks.append({"data": row, "annotations": [skipped, {"completed_by": {"id": 17}, "result": result}]})
    return [*tasks, tasks[0]]  # exports have been known to repeat a task


def assignments(exports, answers, **columns):
    batch = read_csv((exports / "turkle/tasks-001.csv").read_bytes())
    return [
        {"HITId": "3A", "WorkerId": "W17", **columns}
        | {f"Input.{name}": cell for name, cell in row.items()}
        | {f"Answer.{name}": text for name, text in sorted(answers[row["task"]].items())}
        for row in batch
        if row["task"] in answers
    ]


def crowd_form(exports, answers):
    return [{"Input.task": task, "Answer.taskAnswers": json.dumps([lines])} for task, lines in answers.items()]


def garbled(exports, answers):
    """UTF-8 that a spreadsheet opened as Latin-1."""
    rows = assignments(exports, answers)
    return [{name: cell.encode().decode("latin-1") for name, cell in row.items()} for row in rows]


RESULTS = {
    "json": (filled_json, None),
    "sheet": (filled_sheet, {"encoding": "utf-8-sig"}),
    "sheet from European Excel": (filled_sheet, {"encoding": "utf-8-sig", "delimiter": ";"}),
    "sheet as Unicode text": (filled_sheet, {"encoding": "utf-16", "delimiter": "\t"}),
    "sheet sorted backwards": (lambda *given: filled_sheet(*given)[::-1], {}),
    "Label Studio JSON": (annotated_tasks, None),
    "Label Studio JSON-MIN": (flat_annotations, None),
    "Label Studio CSV": (flat_annotations, {}),
    "Turkle": (lambda *given: assignments(*given, **{"Turkle.Username": "W17"}), {}),
    "assignments listed twice": (lambda *given: assignments(*given) * 2, {}),
    "crowd-form": (crowd_form, {}),
    "garbled": (garbled, {}),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_results_come_back_once(kind, corpus, exports, answers, run, tmp_path):
    make, dialect = RESULTS[kind]
    if dialect is None:
        path = tmp_path / "results.json"
        path.write_text(json.dumps(make(exports, answers)))
    else:
        path = write_csv(tmp_path / "results.csv", make(exports, answers), **dialect)
    output = run("paraphrase", "import", corpus.path, path).stdout
    assert f"{sum(map(len, answers.values()))} lines accepted, 0 rejected" in output
    assert [texts_of(each) for each in stored(corpus)] == [list(lines.values()) for lines in answers.values()]
    files = {file: file.read_bytes() for file in tmp_path.glob("corpus*/**/*.sqlite")}
    assert "Stored 0 new" in run("paraphrase", "import", corpus.path, path).stdout
    assert files == {file: file.read_bytes() for file in files}
    assert b"W17" not in files[corpus.path / "paraphrases/paraphrases.sqlite"]


@pytest.mark.parametrize("header", ["classic", "crowdform"])
def test_real_mechanical_turk_headers_with_short_rows(header, shared, corpus, answers, run, tmp_path):
    fixed = next(csv.reader([(shared / f"data/crowd/mturk_results_header_{header}.csv").read_text()]))[:27]
    task, lines = next(iter(answers.items()))
    fields = lines | {"shopper_40": "{}"} if header == "classic" else {"taskAnswers": json.dumps([lines])}
    with (tmp_path / "batch.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([*fixed, "Input.task", *(f"Answer.{name}" for name in fields), "Approve", "Reject"])
        writer.writerow([*["x"] * 27, task, *fields.values()])
    assert ", 0 rejected" in run("paraphrase", "import", corpus.path, tmp_path / "batch.csv").stdout
    assert [(each.route, texts_of(each)) for each in stored(corpus)] == [("mturk", list(lines.values()))]


def test_a_sheet_comes_back_as_a_workbook_and_not_as_mac_roman(corpus, exports, answers, run, tmp_path):
    rows = filled_sheet(exports, answers)
    rows[0]["paraphrase"] += " I\u2019d say."
    mac = tmp_path / "mac.csv"
    mac.write_bytes(write_csv(mac, rows).read_bytes().decode().encode("mac_roman", "replace"))
    assert "CSV UTF-8" in run("paraphrase", "import", corpus.path, mac, status=1).output
    with xlsxwriter.Workbook(tmp_path / "sheet.xlsx") as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([list(rows[0]), *(row.values() for row in rows)]):
            sheet.write_row(number, 0, cells)
    run("paraphrase", "import", corpus.path, tmp_path / "sheet.xlsx")
    texts = [text for each in stored(corpus) for text in texts_of(each) if text]
    assert texts == [row["paraphrase"] for row in rows if row["paraphrase"]]


def test_bad_rows_are_listed_and_good_ones_kept(corpus, exports, answers, run, tmp_path):
    rows = filled_sheet(exports, answers)
    rows[0]["paraphrase"] = rows[0]["original"]
    rows[1]["paraphrase"] = "#NAME?"
    rows[2]["task"] = "1.2E+31"
    rows[3]["line"] = "shopper_99"
    rows[4]["paraphrase"] *= 50
    rows[5]["paraphrase"] += " \ufffd"
    output = run("paraphrase", "import", corpus.path, write_csv(tmp_path / "sheet.csv", rows)).stdout.splitlines()
    reasons = ("your own words", "formula", "'1.2E+31'", "no such line", "Keep it to", "characters were lost")
    for number, (line, reason) in enumerate(zip(output, reasons, strict=False), 2):
        assert f"sheet.csv: row {number}," in line and reason in line
    good = [text for lines in answers.values() for text in lines.values()][6:]
    assert f"{len(good)} lines accepted, 6 rejected" in output[6]
    assert [text for each in stored(corpus) for text in texts_of(each) if text] == good


def test_two_versions_of_a_line_are_both_kept(corpus, exports, answers, run, tmp_path):
    first = filled_sheet(exports, answers)[0]
    rows = [first, first | {"paraphrase": f"Hmm. {first['paraphrase']}"}]
    run("paraphrase", "import", corpus.path, write_csv(tmp_path / "sheet.csv", rows), "--model", "tiny")
    assert [(each.model, each.texts[0][0]) for each in stored(corpus)] == [("tiny", row["paraphrase"]) for row in rows]


@pytest.mark.parametrize("worker", ["W17", ""])
def test_a_writers_correction_is_used_and_the_old_text_kept(worker, corpus, exports, answers, run, tmp_path):
    def imported(rows, *options):
        said = run("paraphrase", "import", corpus.path, write_csv(tmp_path / "sheet.csv", rows), *options).stdout
        first = next(each for each in stored(corpus) if each.dialog == 0)
        return "Corrected 1 paraphrase" in said, first.source, texts_of(first)

    rows = [row | {"worker": worker} for row in filled_sheet(exports, dict([next(iter(answers.items()))]))]
    good = list(next(iter(answers.values())).values())
    typo = [good[0].replace("just come", "jsut come"), *good[1:]]
    with_typo = [rows[0] | {"paraphrase": typo[0]}, *rows[1:]]
    assert imported(with_typo) == (False, "human", typo)
    assert imported([rows[0] | {"worker": "W18", "paraphrase": f"Right. {good[0]}"}]) == (False, "human", typo)
    assert imported(rows[:1]) == (True, "human", good)  # the mended row alone
    assert imported(rows) == (False, "human", good)
    assert imported(with_typo) == (True, "human", typo)
    assert imported(rows, "--model", "tiny")[0] is True
    assert [(each.model, texts_of(each)[1]) for each in stored(corpus)] == [(None, None), ("tiny", good[1])]
    assert imported(rows) == (True, "human", good)
    with read_store(corpus) as store:
        assert len(store.execute("SELECT * FROM paraphrases")) == 4


def test_a_models_own_sheet_corrects_no_persons(corpus, exports, answers, run, tmp_path):
    rows = [row | {"worker": ""} for row in filled_sheet(exports, answers) if row["paraphrase"]]
    run("paraphrase", "import", corpus.path, write_csv(tmp_path / "people.csv", rows))
    other = [
        row | {"paraphrase": row["paraphrase"].replace(NOT_ASCII, "Sorry, I was miles away, thinking about my lunch. ")}
        for row in rows
    ]
    run("paraphrase", "import", corpus.path, write_csv(tmp_path / "model.csv", other), "--model", "tiny")
    assert [each.source for each in stored(corpus)] == ["human", "model"] * 2


def test_work_rejected_on_the_platform_is_withdrawn(corpus, exports, answers, run, tmp_path):
    rows = assignments(exports, answers, AssignmentStatus="Submitted")
    run("paraphrase", "import", corpus.path, write_csv(tmp_path / "early.csv", rows))
    rows[0]["AssignmentStatus"] = "Rejected"
    run("paraphrase", "import", corpus.path, write_csv(tmp_path / "late.csv", rows))
    run("paraphrase", "import", corpus.path, tmp_path / "early.csv")
    assert [each.dialog for each in stored(corpus)] == [1]


def test_another_corpus_refuses_the_results(small_corpus, exports, answers, run, tmp_path):
    other = shutil.copytree(small_corpus.path, tmp_path / "other")
    path = write_csv(tmp_path / "sheet.csv", filled_sheet(exports, answers))
    assert "its task is not from" in run("paraphrase", "import", other, path, status=1).stderr
    assert not (other / "paraphrases").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("csv/tasks-001.csv", "holds no paraphrases"),
        ("json/tasks.json", "holds no paraphrases"),
        ("label-studio/tasks-001.json", "holds no paraphrases"),
        ("turkle/tasks-001.csv", "is a batch of tasks"),
        ("json/task.schema.json", "holds no list of tasks"),
        ("missing.json", "No such file"),
    ],
)
def test_the_wrong_file_gets_one_line(name, message, corpus, exports, run):
    (line,) = run("paraphrase", "import", corpus.path, exports / name, status=1).stderr.splitlines()
    assert message in line


def test_damaged_json_is_located(tmp_path):
    path = tmp_path / "results.json"
    path.write_text('[3, {"key": "k", "dialog": 0, "turns": [{"user": {"paraphrase": 5}}]}]')
    assert [entry.reason.split(":")[0] for entry in read_results(path)] == [
        "It is not a task.",
        "turns.0.user.paraphrase",
    ]
    path.write_text("[" * 100_000)
    with pytest.raises(InputError, match="nested too deeply"):
        read_results(path)


def test_the_plan_chooses_the_tasks(corpus, run, tmp_path, monkeypatch):
    monkeypatch.setattr(paraphrase_tasks, "DIALOGS_PER_FILE", 2)
    run("paraphrase", "plan", corpus.path, "--dialogs", 3)
    with open_study(corpus) as work:
        planned = sorted(queued.dialog for queued in work.ledger.queue())
    for name in ("json", "turkle"):
        assert (
            "The plan chooses 3 of"
            in run("paraphrase", "export", corpus.path, tmp_path / name, "--format", name).stdout
        )
    assert [task["dialog"] for task in json.loads((tmp_path / "json/tasks.json").read_bytes())["tasks"]] == planned
    batches = [read_csv(path.read_bytes()) for path in sorted(tmp_path.glob("turkle/tasks-*.csv"))]
    assert [[int(row["task"][1:].split("-")[0]) for row in rows] for rows in batches] == [planned[:2], planned[2:]]


def test_a_turns_picture_marks_what_its_words_could_mean(pictured_corpus, exports):
    assert not pictured_corpus.path.with_name("corpus.private").exists()
    for task, dialog in zip(paraphrase_tasks.corpus_tasks(pictured_corpus), pictured_corpus.dialogs(), strict=True):
        for card, turn in zip(task_cards(task), dialog.turns, strict=True):
            view, mentions = pictured_corpus.view(turn.view), (*turn.user.mentions, *turn.assistant.mentions)
            named = {i for mention in mentions for i in (*mention.objects, *mention.candidates)}
            assert {mark.box for mark in card.marks} == {seen.box for seen in view.objects if seen.id in named}
            pixels, scale = np.asarray(Image.open(exports / "csv/pictures" / card.picture)), WIDTH / view.width
            for mark in card.marks:
                assert any(mark.letter in keep.partition("]")[0] for line in card.lines for keep in line.keep)
            if card.marks:
                left, top, width, height = (round(value * scale) for _, value in card.marks[-1].box)
                around = pixels[max(0, top - 40) : top + height + 40, max(0, left - 4) : left + width + 4].astype(int)
                assert (np.ptp(around, axis=2) > 100).sum() > 300  # the vivid frame and tag


def test_the_label_studio_form_reads_only_keys_that_tasks_have(exports):
    form = ET.parse(exports / "label-studio/config.xml")
    read = {value[1:] for tag in form.iter() if (value := tag.get("value", "")).startswith("$")}
    assert [tag.get("name") for tag in form.iter("TextArea")] == ["shopper", "assistant"]
    for task in json.loads((exports / "label-studio/tasks-001.json").read_bytes()):
        assert read == task["data"].keys() - {"task", "turn"}
        assert (exports / "label-studio" / task["data"]["picture"].removeprefix("/data/local-files/?d=")).is_file()


@pytest.fixture
def odd_deck(pictured_corpus):
    card, *rest = task_cards(next(paraphrase_tasks.corpus_tasks(pictured_corpus)))
    odd = card.lines[0].model_copy(update={"text": ODD, "purpose": "@" + ODD, "keep": (ODD,)})
    return [card.model_copy(update={"lines": (odd, card.lines[1])}), *rest]


def test_formulas_stay_text_in_a_sheet(odd_deck, tmp_path):
    rows = read_csv(writers.sheet([odd_deck], "pictures/"))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    rows[0]["paraphrase"] = rows[0]["original"]
    assert read_results(write_csv(tmp_path / "sheet.csv", rows))[0].text == ODD


def test_markup_stays_text_in_the_turkle_page(odd_deck, page):
    batch = writers.turkle_batch([odd_deck], "/pictures/")
    assert batch.isascii() and len(batch.splitlines()) == 2
    html = writers.fixed_file("template.html").decode()
    for name, cell in reversed(read_csv(batch)[0].items()):  # pasted in unescaped, one after another, as Turkle does
        html = html.replace(f"${{{name}}}", cell)
    page.set_content(f"<form>{html}</form>")
    assert page.locator("label").first.text_content() == f"Shopper: {ODD}"
    assert page.locator("section li").first.text_content() == ODD
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == len(odd_deck)
    fields = page.evaluate("[...new FormData(document.forms[0]).keys()]")
    assert fields == [line.name for card in odd_deck for line in card.lines]
