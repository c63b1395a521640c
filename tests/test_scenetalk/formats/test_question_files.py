"""FriendsQA's and SQuAD's files, `score qa`, and the reader."""

import json
import os
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.questions import Line, Passage, Question, exact_match, token_f1
from scenetalk.formats.span_questions.reader import read_passages
from scenetalk.formats.span_questions.writer import friendsqa_entry, question_files, squad_entry, write_questions

TALK = Passage(
    title="scene",
    lines=(
        Line(speakers=("Shopper",), text="I don't mind: is the T-shirt's price $1,049.99?"),
        Line(speakers=("Assistant", "Night Manager"), text="No.\nThe red car is by the door."),
    ),
)


def question(kind, *answers):
    return Question(id=f"scene_{kind.title()}", kind=kind, text=f"{kind}?", answers=answers)


def span(line, words):
    start = TALK.lines[line].text.index(words)
    return TALK.span_answer(line, (start, start + len(words)))


ASKED = TALK.model_copy(
    update={
        "questions": (
            question("how", span(0, "$1,049.99")),
            question("what", span(1, "The red car"), span(0, "T-shirt")),
            question("where", span(1, "by the door")),
            question("who", TALK.speaker_answer(1)),
        )
    }
)


@pytest.fixture
def gold(tmp_path):
    write_questions(tmp_path, "dev", [ASKED, TALK])
    return question_files(tmp_path, "dev")


@pytest.fixture
def score(run, tmp_path, gold):
    def scored(predictions, *options, gold=gold[0], status=0):
        path = tmp_path / "predictions.json"
        path.write_text(predictions if isinstance(predictions, str) else json.dumps(predictions))
        output = run("score", "qa", "--gold", gold, "--predictions", path, "--json", *options, status=status).output
        return output if status else json.loads(output)

    return scored


def guess(text, utterance):
    return {"text": text, "utterance_id": utterance}


def figures(result):
    return [pytest.approx(result[name]) for name in ("um", "sm", "em")]


@pytest.mark.parametrize(
    ("predicted", "wanted", "em", "sm"),
    [
        ("The coffee house .", "coffee house", True, 1),
        ("Ross_Geller", "Ross Geller", True, 1),
        ("Ross", "Ross Geller", False, 0.6667),
        ("do n't know", "don't know", False, 0.4),
        ("very very good", "very good", False, 0.8),
        ("well-known", "well known", False, 0),
        ("in the red car", "a red bus", False, 0.4),
        ("?", "!", True, 0),
    ],
)
def test_text_is_compared_as_by_the_official_functions(predicted, wanted, em, sm):
    assert (exact_match(predicted, wanted), round(token_f1(predicted, wanted), 4)) == (em, sm)


def test_the_real_dev_file_loads_and_its_gold_scores_100(shared, score):
    path = shared / "data/friendsqa/friendsqa_dev.json"
    passages = read_passages(path)
    assert (len(passages), sum(len(passage.questions) for passage in passages)) == (136, 1182)
    qas = [qa for entry in json.loads(path.read_bytes())["data"] for qa in entry["paragraphs"][0]["qas"]]
    last = {qa["id"]: guess(qa["answers"][-1]["answer_text"], qa["answers"][-1]["utterance_id"]) for qa in qas}
    result = score(last, gold=path)
    assert figures(result) == [100, 100, 100]
    by_kind = {kind: own["questions"] for kind, own in result["by_kind"].items()}
    assert by_kind == {"what": 219, "where": 199, "who": 222, "when": 153, "why": 202, "how": 187}


def test_friendsqa_text_is_tokenised_and_its_positions_are_inclusive(gold):
    (entry,) = json.loads(gold[0].read_bytes())["data"]
    (paragraph,) = entry["paragraphs"]
    assert [line["utterance"] for line in paragraph["utterances:"]] == [
        "I do n't mind : is the T-shirt 's price $ 1,049.99 ?",
        "No . The red car is by the door .",
    ]
    assert [list(qa["answers"][0].values()) for qa in paragraph["qas"][2:]] == [
        ["by the door", 1, 6, 8, False],
        ["Assistant", 1, -1, -1, True],
    ]


@pytest.mark.parametrize(("choice", "text"), [("shortest", "T-shirt"), ("longest", "The red car")])
def test_one_answer_is_kept_on_request(choice, text):
    for entry, key in ((friendsqa_entry, "answer_text"), (squad_entry, "text")):
        assert [answer[key] for answer in entry(ASKED, choice)["paragraphs"][0]["qas"][1]["answers"]] == [text]


@settings(max_examples=150)
@given(st.text("ab1 \n\u00a0.,:'\u2019nts-$é😀", min_size=1, max_size=25), st.data())
def test_any_span_of_any_text_is_exact_in_both_formats(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    bare = Passage(title="scene", lines=(TALK.lines[1], Line(speakers=("A",), text=text)))
    answer = bare.span_answer(1, (start, data.draw(st.integers(start + 1, len(text)))))
    if answer.text.isspace():
        assert not bare.holds(answer)
        return
    passage = bare.model_copy(update={"questions": (question("what", answer),)})
    (paragraph,) = friendsqa_entry(passage)["paragraphs"]
    (placed,) = paragraph["qas"][0]["answers"]
    tokens = paragraph["utterances:"][1]["utterance"].split(" ")[placed["inner_start"] : placed["inner_end"] + 1]
    assert (" ".join(tokens), "".join(tokens)) == (placed["answer_text"], "".join(answer.text.split()))
    (paragraph,) = squad_entry(passage)["paragraphs"]
    (placed,) = paragraph["qas"][0]["answers"]
    assert paragraph["context"][placed["answer_start"] :].startswith(placed["text"])
    assert placed["text"].split() == answer.text.split()


@pytest.mark.parametrize("file", [0, 1])
def test_figures_by_kind_and_rank(score, gold, file):
    result = score(
        {
            "scene_How": [guess("price", 1), guess("1,049.99", 1), guess("mind", "0")],
            "scene_What": guess("a T-shirt", 0.0),
            "scene_Where": guess("door", 0),
            "scene_Who": guess("Shopper", 1),
        },
        gold=gold[file],
    )
    assert figures(result) == [50, (100 + 200 / 3) / 4, 25]
    assert figures(result["by_kind"]["where"]) == [0, 200 / 3, 0]
    assert figures(result["top_k"]["2"]) == [50, (200 + 200 / 3) / 4, 50]
    assert figures(result["top_k"]["3"]) == [75, (200 + 200 / 3) / 4, 50]


@pytest.mark.parametrize("saved", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_answers_may_be_records_with_ids_and_a_price_may_be_a_number(score, saved):
    records = [{"id": "scene_How", **guess(1049.99, 0)}, {"id": "scene_What", **guess("T-shirt", 0)}]
    assert figures(score(saved(records), "--predicted-only")) == [100, 100, 100]


def test_what_is_not_an_answer_is_wrong_and_counted(score):
    predictions = {"scene_How": guess("1,049.99", "first"), "scene_Who": "Assistant", "other_Who": guess("A", 0)}
    result = score(predictions)
    assert figures(result) == [0, 25, 25]
    assert [result[count] for count in ("missing", "unreadable", "unknown", "unplaced")] == [2, 1, 1, 1]
    assert len(result["notes"]) == 4
    trial = score(predictions, "--predicted-only")
    assert (trial["questions"], trial["skipped"], trial["em"]) == (2, 2, 50)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ('{"other_Who": "A"}', "check the split"),
        ('{"scene_Who": "A", "scene_Who": "B"}', "given twice"),
        ('{"id": "scene_Who", "text": "A"}\n{"id": "scene_Who", "text": "B"}', "given twice"),
        ('["A"]', "not a JSON object"),
        ("", "is empty"),
        ("{", "not valid JSON"),
    ],
)
def test_a_wrong_file_of_predictions_is_refused(score, predictions, message):
    assert message in score(predictions, status=1)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (0, '"inner_end":8', '"inner_end":7', "scene_Where: 'by the door' is not where"),
        (0, '"utterance_id":0', '"utterance_id":9', "is not where"),
        (0, "scene_How", "scene_Who", "twice"),
        (0, '"data"', '"dialogs"', 'no list under "data"'),
        (1, "Shopper: I don't mind: ", "", "no dialog"),
    ],
)
def test_damaged_gold_is_refused(score, gold, file, old, new, message):
    gold[file].write_text(gold[file].read_text().replace(old, new))
    assert message in score({}, gold=gold[file], status=1)


@pytest.fixture(scope="module")
def pointers(tmp_path_factory):
    """A BERT with no layers that points at the words "door" and, less surely, "manager"; and one with no head."""
    if not (find_spec("torch") and find_spec("transformers")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the extra `baselines` is not installed")
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("pointers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "door", "manager"]
    config = transformers.BertConfig(vocab_size=len(words), hidden_size=4, num_hidden_layers=0, num_attention_heads=1)
    network = transformers.BertForQuestionAnswering(config).requires_grad_(False)
    for parameter in network.parameters():
        parameter.zero_()
    network.bert.embeddings.LayerNorm.weight.fill_(1)
    network.bert.embeddings.word_embeddings.weight[5:] = torch.tensor([[1.0, -1, 0, 0], [0, 0, 1, -1]])
    network.qa_outputs.weight[:] = torch.tensor([3.0, 0, 2, 0])
    for name, model in (("trained", network), ("headless", network.bert)):
        model.save_pretrained(folder / name)
        transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder / name)
    return folder


def test_the_reader_finds_spans_and_speakers_beyond_its_first_window(run, pointers, score, tmp_path):
    filler = Line(speakers=("Shopper",), text="Nothing to see here, so move along.")
    long = Passage(title="scene", lines=(*[filler] * 40, TALK.lines[1], *[filler] * 9))
    asked = long.model_copy(update={"questions": (question("who", long.speaker_answer(40)),)})
    write_questions(tmp_path, "long", [asked])
    path, options = question_files(tmp_path, "long")[0], ("--pretrained", pointers / "trained", "--window", 32)
    run("baseline", "reader", path, tmp_path / "out", *options)
    predictions = json.loads((tmp_path / "out/qa.json").read_bytes())
    ranked = [(found["text"], found["utterance_id"]) for found in predictions["scene_Who"]]
    assert ranked[:2] == [("door", 40), ("Night Manager", 40)]
    assert len(set(ranked)) == 20
    assert all(
        text in long.lines[at].speakers
        or text.replace(" ", "") in long.lines[at].text.replace(" ", "").replace("\n", "")
        for text, at in ranked
    )
    assert score(predictions, gold=path)["um"] == 100


@pytest.mark.parametrize(
    ("model", "window", "message"),
    [("headless", 64, "not trained"), ("trained", 999, "at most 512"), (".", 64, "load")],
)
def test_a_model_that_cannot_read_is_refused(run, pointers, gold, tmp_path, model, window, message):
    options = ("--pretrained", pointers / model, "--window", window)
    assert message in run("baseline", "reader", gold[0], tmp_path / "out", *options, status=1).output
