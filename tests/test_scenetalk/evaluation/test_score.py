import json
import math
import socket

import pytest
import sacrebleu

from scenetalk.evaluation.score.groups import turn_groups
from scenetalk.evaluation.score.replies import reply_fields

HEADLINES = {
    "disambiguation": "accuracy",
    "candidates": "f1",
    "coref": "f1",
    "dst": "joint_accuracy",
    "response": "bleu",
}


def turn(number, said, act, slots=None, requested=(), objects=(), rivals=(), reply="Here is a red one on the left."):
    attributes = {"slot_values": slots or {}, "request_slots": list(requested), "objects": list(objects)}
    return {
        "turn_idx": number,
        "transcript": said,
        "transcript_annotated": {
            "act": act,
            "act_attributes": attributes,
            "disambiguation_label": int(bool(rivals)),
            "disambiguation_candidates": list(rivals),
        },
        "system_transcript": reply,
        "system_transcript_annotated": {"act": "REQUEST:DISAMBIGUATE" if rivals else "INFORM:GET"},
    }


def dialogs():
    slots = {"color": "red, white", "availableSizes": ["S", "M"], "price": 50.0}
    first = [
        turn(0, "Any coats?", "REQUEST:GET", slots),
        turn(1, "What does it cost?", "ASK:GET", requested=["price"], rivals=[1, 2, 3], reply="Which do you mean?"),
        turn(2, "The left one.", "INFORM:DISAMBIGUATE", requested=["price"], objects=[1], reply="It costs $50 today."),
    ]
    second = [turn(0, "Compare those.", "REQUEST:COMPARE", objects=[4, 5], reply="Both are blue. Anything else?")]
    return {"dialogue_data": [{"dialogue_idx": 7, "dialogue": first}, {"dialogue_idx": 3, "dialogue": second}]}


LINES = [
    "User : Any coats? => Belief State : REQUEST:GET [ color = red, white, availableSizes = ['M', 'S'], price = 50.0 ]"
    " () <  > |  | <EOB> Here is a red one on the left. <EOS>",
    "System : Here. <SOM> 1 <EOM> User : What does it cost? => Belief State : ASK:GET [  ] (price) <  > | 1, 2, 3 |"
    " <EOB> Which do you mean? <EOS>",
    "System : Which? User : The left one. => Belief State : INFORM:DISAMBIGUATE [  ] (price) < 1 > |  |"
    " <EOB> It costs $50 today. <EOS>",
    "User : Compare those. => Belief State : REQUEST:COMPARE [  ] () < 4, 5 > |  |"
    " <EOB> Both are blue. Anything else? <EOS>",
]
LINES_2_0 = [line.replace(" |  |", "").replace(" | 1, 2, 3 |", "") for line in LINES]


def predicted(key, values, turns="predictions"):
    return [{"dialog_id": dialog, turns: [{"turn_id": number, key: value}]} for (dialog, number), value in values]


@pytest.fixture
def score(run, tmp_path):
    """Gold and predictions are paths, text or JSON data. It gives the figures, or the message of a refusal."""

    def saved(name, contents):
        if not isinstance(contents, str | list | dict):
            return contents
        (tmp_path / name).write_text(contents if isinstance(contents, str) else json.dumps(contents), "utf-8")
        return tmp_path / name

    def scored(task, gold, predictions, *options, status=0):
        files = ("--gold", saved("gold", gold), "--predictions", saved("predictions", predictions))
        result = run("score", task, *files, "--json", *options, status=status)
        return result.output if status else json.loads(result.output)

    return scored


def test_real_predictions_get_their_published_scores_offline(score, shared, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    real = shared / "data" / "simmc"
    found = score("disambiguation", real / "simmc2_dials_dstc10_dev.json", real / "scoring/dev_disambiguation.json")
    assert (found["accuracy"], found["turns"]) == (pytest.approx(0.921, abs=0.001), 798)
    found = score("response", real / "scoring/devtest_gold_responses.json", real / "scoring/devtest_responses.json")
    assert (found["challenge_bleu"], found["turns"]) == (pytest.approx(0.2853, abs=0.001), 8609)


def test_state_figures_by_hand(score):
    damaged = dialogs()
    first, _, third = (each["transcript_annotated"] for each in damaged["dialogue_data"][0]["dialogue"])
    first["act"] = "INFORM:REFINE"
    first["act_attributes"]["slot_values"] = {"color": "red", "availableSizes": "['M', 'S']"}
    third["act_attributes"]["objects"] = [1, 1, 9]
    damaged["dialogue_data"].reverse()
    found = score("dst", dialogs(), damaged)
    expected = {"act_f1": 3 / 4, "slot_f1": 2 / 5, "request_slot_f1": 1, "object_f1": 6 / 7, "joint_accuracy": 1 / 2}
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["joint_accuracy_stderr"] == 0.25
    assert found["act_f1_stderr"] == pytest.approx(math.sqrt(3 / 16 / 4))


@pytest.mark.parametrize(
    ("task", "key", "expected"),
    [("disambiguation", "accuracy", 1 / 4), ("coref", "recall", 2 / 3), ("dst", "joint_accuracy", 1 / 4)],
)
def test_a_missing_prediction_is_wrong_and_reported(score, task, key, expected):
    some = {"dialogue_data": dialogs()["dialogue_data"][1:]}
    found = score(task, dialogs(), some)
    assert (found[key], found["missing"]) == (pytest.approx(expected), found["turns"] - 1)
    assert "(dialog 7), turn 0" in found["notes"][0]
    trial = score(task, dialogs(), some, "--predicted-only")
    assert (trial[key], trial["turns"], trial["skipped"]) == (1, 1, found["missing"])


def test_repeated_unknown_and_unreadable_turns(score):
    labels = [((7, 1), True), (("7", "1"), 1), ((7, 0), 0.0), ((7, 2), 0.3), ((99, 0), 1), ((3, -1), 0)]
    found = score("disambiguation", dialogs(), predicted("disambiguation_label", labels))
    assert [found[key] for key in ("accuracy", "missing", "unreadable", "unknown")] == [0.5, 1, 1, 2]
    both = predicted("disambiguation_label", [((7, 1), 1), ((7, 1), 0)])
    assert "different prediction" in score("disambiguation", dialogs(), both, status=1)


@pytest.mark.parametrize("gold", [dialogs(), "\n".join(LINES), "\n".join(LINES_2_0)])
def test_coreference_leaves_out_turns_that_need_clarifying(score, gold):
    found = score("coref", gold, "\n".join(LINES_2_0).replace("(price) <  >", "(price) < 8 >"))
    assert (found["f1"], found["turns"]) == (1, 3)


def test_text_gold_knows_an_unclear_question_at_a_dialogs_end(score):
    text = "\n".join([*LINES_2_0, LINES_2_0[1]])
    assert score("coref", text, text)["turns"] == 3
    with_clear_question = "\n".join([LINES_2_0[0], LINES_2_0[1], *[LINES_2_0[1]] * 2])
    assert score("coref", with_clear_question, with_clear_question)["turns"] == 4


def test_candidates_for_a_clear_turn_cost_precision_but_are_not_required(score):
    found = score("candidates", dialogs(), predicted("disambiguation_candidates", [((7, 1), [1, 2]), ((3, 0), [4])]))
    assert (found["precision"], found["recall"], found["missing"]) == (2 / 3, 2 / 3, 0)


@pytest.mark.parametrize("task", ["candidates", "dst", "response"])
def test_text_and_json_agree_either_way_round(score, task):
    text = "\ufeff" + "\r\n".join(LINES) + "\r\n\r\n"
    assert score(task, dialogs(), text)[HEADLINES[task]] == score(task, text, dialogs())[HEADLINES[task]] == 1


def test_a_lost_line_does_not_shift_the_rest(score):
    found = score("dst", dialogs(), "\n".join([LINES[0], *LINES[2:]]))
    assert (found["joint_accuracy"], found["missing"]) == (3 / 4, 1)
    for broken in ("", LINES[1].partition("<EOB>")[0], LINES_2_0[1]):
        found = score("dst", dialogs(), "\n".join([LINES[0], broken, *LINES[2:]]))
        assert (found["joint_accuracy"], found["unreadable"]) == (3 / 4, 1)
    assert "not in the gold's order" in score("dst", dialogs(), "\n".join(LINES[::-1]), status=1)
    bare = [line[line.index("=>") :] for line in LINES]
    assert score("dst", dialogs(), "\n".join(bare))["joint_accuracy"] == 1
    assert "cannot tell which turn" in score("dst", dialogs(), "\n".join(bare[1:]), status=1)


def test_a_broken_gold_line_is_left_out_and_reported(score):
    found = score("dst", "\n".join([LINES[0].replace("<EOB>", ""), *LINES[1:]]), "\n".join(LINES))
    assert (found["joint_accuracy"], found["turns"]) == (1, 3)
    assert found["notes"][0].endswith("gold, line 1")


def test_a_slot_value_is_never_run(score, tmp_path):
    damaged = dialogs()
    slots = damaged["dialogue_data"][0]["dialogue"][0]["transcript_annotated"]["act_attributes"]["slot_values"]
    slots["availableSizes"] = f"[open({str(tmp_path / 'made')!r}, 'w')]"
    assert score("dst", dialogs(), damaged)["slot_f1"] == pytest.approx(2 / 3)
    assert not (tmp_path / "made").exists()


def test_bleu_is_sacrebleus_and_a_missing_response_is_empty(score):
    responses = {(7, 0): "Here is a blue one on the left.", (7, 2): "It costs $50.", (3, 0): "Both"}
    found = score("response", dialogs(), predicted("response", responses.items()))
    gold = [each["system_transcript"] for dialog in dialogs()["dialogue_data"] for each in dialog["dialogue"]]
    expected = sacrebleu.corpus_bleu([responses[7, 0], "", responses[7, 2], responses[3, 0]], [gold]).score / 100
    assert (found["bleu"], found["missing"]) == (pytest.approx(expected), 1)
    assert found["bleu_stderr"] > 0
    last = score("response", dialogs(), predicted("response", responses.items()), "--last-turn")
    assert (last["turns"], last["missing"]) == (2, 0)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.5] * 100, [0.01, 0.05, 0.1, 50.5, sum(1 / rank for rank in range(1, 101)) / 100]),
        ([math.nan] * 100, [0.01, 0.05, 0.1, 50.5, sum(1 / rank for rank in range(1, 101)) / 100]),
        ([2, 1, 1] + [-math.inf] * 97, [0, 1, 1, 2.5, (1 / 2 + 1 / 3) / 2]),
        ([0, 0, 1] + [0] * 97, [1, 1, 1, 1, 1]),
        (None, [0, 0, 0, 100, 0]),
    ],
)
def test_tied_scores_earn_chance(score, scores, expected):
    turns = [{"turn_idx": 0, "retrieval_candidates": list(range(100)), "gt_index": 2}]
    gold = {"retrieval_candidates": [{"dialogue_idx": 7, "retrieval_candidates": turns}]}
    found = score("retrieval", gold, predicted("scores", [((7, 0), scores)] if scores else [], "candidate_scores"))
    assert [found[key] for key in ("r1", "r5", "r10", "mean_rank", "mrr")] == pytest.approx(expected)


def test_retrieval_on_a_corpus_uses_its_exports_candidates(score, run, small_corpus, tmp_path):
    run("export", small_corpus.path, tmp_path / "out", "--format", "simmc2.0")
    exported = json.loads((tmp_path / "out/simmc2_dials_dstc10_dev_retrieval_candidates.json").read_text())
    right = [
        ((dialog["dialogue_idx"], each["turn_idx"]), [i == each["gt_index"] for i in range(len(lists))])
        for dialog in exported["retrieval_candidates"]
        for each in dialog["retrieval_candidates"]
        for lists in [each["retrieval_candidates"]]
    ]
    assert score("retrieval", small_corpus.path, predicted("scores", right), "--split", "dev")["mrr"] == 1
    assert "2 scores for" in score("retrieval", exported, predicted("scores", [(right[0][0], [1, 2])]), status=1)


@pytest.mark.parametrize("task", HEADLINES)
def test_the_chat_exports_targets_are_perfect_replies(score, run, small_corpus, tmp_path, task):
    run("export", small_corpus.path, tmp_path / "out", "--format", "chat", "--task", task)
    examples = [json.loads(line) for line in (tmp_path / "out/dev.jsonl").read_text().splitlines()]

    def scored(key, reply, **options):
        lines = "\n".join(json.dumps({**example, key: reply(example)}) for example in examples)
        return score(task, small_corpus.path, lines, "--split", "dev", **options)

    found = scored("reply", lambda example: example["messages"][-1]["content"][0]["text"])
    assert (found[HEADLINES[task]], found["turns"], found["notes"]) == (1, len(examples), [])
    for heading in ("kind", "distance", "occlusion"):
        assert sum(group["turns"] for group in found["breakdown"][heading].values()) == len(examples)
    assert scored("reply", lambda example: "Hmm")[HEADLINES[task]] == 0
    assert "or a reply" in scored("misnamed", lambda example: "Hmm", status=1)  # never the gold against itself


@pytest.mark.parametrize(
    ("task", "reply", "fields"),
    [
        ("coref", " Objects 3 and 12, at $4.50.", {"objects": [3, 12]}),
        ("coref", "<think>7?</think> None.", {"objects": []}),
        ("coref", "The red one", {}),
        ("coref", "Looking at Image 1, the answer is: 3, 7", {"objects": [3, 7]}),
        ("coref", "In image 2 I see 14 coats.\n\n**Answer:** #3 and #7.\nBoth are left of 9.", {"objects": [3, 7]}),
        ("coref", "The answer is 3 (the 2nd of 4), not 7.", {"objects": [3]}),
        ("coref", "Answer: the red coat (3) and the hat (7), because 9 is blue", {"objects": [3, 7]}),
        ("coref", "Of 12 coats.\n### Final Answer:\n\n1. Object 3\n2. Object 7\n\nNot 9.", {"objects": [3, 7]}),
        ("coref", "Answer: 9\nWait, that is blue.\nAnswer: [3]", {"objects": [3]}),
        ("coref", "I see 12. <answer>3</answer> Or 9?", {"objects": [3]}),
        ("coref", 'Of 12: {"answer": [3, 7]}', {"objects": [3, 7]}),
        ("coref", "Of 12, \\boxed{3, 7}", {"objects": [3, 7]}),
        ("coref", "Object 9 is blue.\n\n3, 7", {"objects": [3, 7]}),
        ("coref", "Answer: none of the 12", {"objects": []}),
        ("coref", "It may be 3 or 7.\nAnswer: I cannot tell", {}),
        ("pairs", "It is not ambiguous: 9 is blue.\nAnswer: 3", {"objects": [3]}),
        ("pairs", "Answer: Ambiguous (3 or 7)", {"disambiguation_label": True}),
        ("point", "In image 1.\nAnswer: (10, 20.5) and [30,40]", {"places": [[10, 20.5], [30, 40]]}),
        ("box", '```json\n[{"bbox_2d": [1, 2, 30, 40], "label": "hat"}]\n```', {"places": [[1, 2, 30, 40]]}),
        ("box", "Answer: [1, 2]", {}),
        ("disambiguation", "No doubt there are two.\nAnswer: yes", {"disambiguation_label": True}),
        ("dst", 'The form is {"a": 1}. So: {"act": "ASK:GET"}', {"act": "ASK:GET"}),
        ("response", "Here goes.\nAnswer: It is $5. (objects 3)", {"response": "It is $5."}),
        ("response", "The answer is no.", {"response": "The answer is no."}),
        ("disambiguation", "Assistant: Yes, I do not know.", {"disambiguation_label": True}),
        ("dst", 'Sure:\n```json\n{"act": "ASK:GET", "objects": [3]}\n```', {"act": "ASK:GET", "objects": [3]}),
        ("dst", '{"act": "ASK', {}),
    ],
)
def test_raw_replies(task, reply, fields):
    assert reply_fields(reply, task) == fields


def test_the_breakdown_shows_where_a_model_fails(score, run, small_corpus, tmp_path):
    right = [
        ((dialog.id, number), [] if any(m.kind == "history" for m in each.user.mentions) else each.user.objects)
        for dialog in small_corpus.dialogs("train")
        for number, each in enumerate(dialog.turns)
    ]
    kinds = score("coref", small_corpus.path, predicted("objects", right), "--split", "train")["breakdown"]["kind"]
    assert (kinds["history"]["f1"], kinds["look"]["f1"]) == (0, 1)
    assert list(kinds["no mention"]) == ["turns"]
    files = ("--gold", small_corpus.path, "--predictions", tmp_path / "predictions")
    assert "Share hidden" in run("score", "coref", *files, "--split", "train").output


def test_groups_follow_the_history_and_the_view(small_corpus):
    checked = set()
    for dialog in small_corpus.dialogs("train"):
        views = {view_id: small_corpus.view(view_id) for view_id in dialog.views}
        for number, (each, groups) in enumerate(zip(dialog.turns, turn_groups(dialog, views), strict=True)):
            seen = [found for found in views[each.view].objects if (found.id,) == each.user.objects]
            if not seen:
                continue
            assert (groups["occlusion"] == "under 10%") == (seen[0].visible_share > 0.9)
            assert (groups["depth"] == "3-6 m") == (3 <= seen[0].depth < 6)
            earlier = [said.objects for past in dialog.turns[:number] for said in (past.user, past.assistant)]
            assert (groups["distance"] == "first mention") == all(seen[0].id not in said for said in earlier)
            assert (groups["distance"] == "1") == bool(earlier and seen[0].id in earlier[-1])
            checked |= set(groups.values())
    assert {"first mention", "1", "under 10%", "10-30%"} <= checked


@pytest.mark.parametrize(
    ("task", "gold", "predictions", "message"),
    [
        ("dst", dialogs(), "", "neither JSON"),
        ("dst", dialogs(), '[{"dialog_id": 7,', "not valid JSON"),
        ("dst", dialogs(), [{"dialog_id": 7, "predictions": [3]}], "not a JSON object"),
        ("dst", dialogs(), predicted("response", [((7, 0), "Hello")]), "no turn has act"),
        ("dst", dialogs(), predicted("act", [((8, 0), "ASK:GET")]), "check the split"),
        ("dst", dialogs(), {"dialog_id": 7, "turn_id": 0, "task": "coref", "reply": "3"}, "its task is 'coref'"),
        ("dst", {"dialogue_data": dialogs()["dialogue_data"] * 2}, dialogs(), "this turn twice"),
        ("candidates", "\n".join(LINES_2_0), dialogs(), "SIMMC 2.0 has none"),
        ("retrieval", dialogs(), [], "retrieval candidates file"),
    ],
)
def test_bad_input_gets_one_clear_line(score, task, gold, predictions, message):
    refusal = score(task, gold, predictions, status=1)
    assert message in refusal
    assert refusal.count("\n") == 1
