"""The rules of a study: its plan and price, leases, requeues, decisions and payments."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from crowd import right_reading, wrong_reading
from studies import LEASE, Study

from ontology.records import InputError
from paraphrase_ui.site.content import default_files, read_content
from paraphrase_ui.storage import by_line
from paraphrase_ui.study.plan import QUESTIONS, REWORDING, Queued, draw_queue
from paraphrase_ui.study.verification import Reading, finds_objects
from paraphrase_ui.study.work import AlreadyWritten, DecisionRefused
from scenetalk.corpus.collected.paraphrases import private_folder
from scenetalk.corpus.collected.study import materials_of, open_study
from scenetalk.corpus.reader import Corpus


@pytest.fixture
def corpus(pictured_corpus, tmp_path):
    return Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "corpus"))


@pytest.fixture
def study(corpus, run):
    with open_study(corpus) as work:
        yield Study(work, run, corpus)


@pytest.fixture(params=[REWORDING, QUESTIONS], ids=lambda job: job.name)
def either(request, corpus, run):
    with open_study(corpus, request.param) as work:
        yield Study(work, run, corpus)


def test_the_sample_is_seeded_and_grows_from_its_pilot():
    pilot, whole = draw_queue(range(5000), 20, 6, seed=1), draw_queue(range(5000), 500, 150, seed=1)
    assert [each.dialog for each in whole[:20]] == [each.dialog for each in pilot]
    assert len({each.dialog for each in whole}) == 500 and sum(each.verify for each in whole) == 150
    assert pilot == draw_queue(reversed(range(5000)), 20, 6, seed=1) != draw_queue(range(5000), 20, 6, seed=2)


def test_every_dialog_is_found_by_its_id(small_corpus):
    materials = materials_of(small_corpus)
    assert all(materials(dialog.id).dialog == dialog for dialog in small_corpus.dialogs())


def test_the_price(study):
    options = ["--dialogs", 10, "--per-worker", 4, "--verify", 0.5, "--pay", 12, "--fee", 0.25, "--bonus", 0.1]
    said = " ".join(study.command("plan", *options, "--minutes", 3, "--verify-minutes", 1, "--dry-run").output.split())
    # 3 + 4 * 3 minutes earn 3.00, and (3 * 3.00 + 10 * 0.10) * 1.25 is 12.50.
    assert "Rewording 10 4 3 15 3.00 12.50 Verification 5 5 1 8 1.60 2.00 Total 14.50" in said
    assert study.work.ledger.plan is None


def test_a_pilot_sets_the_times(study):
    study.plan(5)
    assert "assumed" in study.work.ledger.plan.per_dialog["reword"].basis
    ann = study.join("ann")
    for _ in range(5):
        study.write(ann)
    study.plan(12, "--replace")
    plan, progress = study.work.ledger.plan, study.status.rounds["reword"]
    assert (plan.introduction.minutes, plan.per_dialog["reword"].minutes) == (2, 4)
    assert (progress.planned, progress.done, progress.open) == (12, 5, 7)


def test_a_plan_is_frozen(study):
    study.plan(4)
    queue = study.work.ledger.queue()
    study.plan(4)
    assert "--replace" in study.command("plan", "--dialogs", 5, status=1).output
    assert study.work.ledger.queue() == queue


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--dialogs", 13], "only 12 dialogs"),
        (["--verify", 30], "verify"),
        (["--pay", "nan"], "pay"),
        (["--per-worker", 0], "per_worker"),
        (["--minutes", -1], "minutes"),
        (["--split", "dev"], "no dialogs in dev"),
    ],
)
def test_bad_plans_are_refused(study, options, cause):
    said = study.command("plan", *options, status=1).output
    assert cause in said and len(said.splitlines()) == 1


def test_verifying_needs_pictures(small_corpus, run):
    assert "needs pictures" in run("paraphrase", "plan", small_corpus.path, "--verify", 0.5, status=1).output


def test_a_study_attaches_to_no_other_dialogs(study, corpus, run):
    study.work.ledger.set_fact("dialogs", "another digest")
    assert "other dialogs" in run("paraphrase", "status", corpus.path, status=1).output


def test_no_work_beyond_the_plan_or_the_quota(study):
    study.plan(3, "--per-worker", 2)
    ann, bob, cy = study.join("ann"), study.join("bob"), study.join("cy")
    assert study.lease(ann) == study.lease(ann)
    written = [study.write(ann), study.write(ann)]
    assert study.lease(ann) is None
    written.append(study.write(bob))
    assert study.lease(bob) is study.lease(cy) is None
    assert [task.dialog for task in written] == [each.dialog for each in study.work.ledger.queue()]
    assert [person.ending for person in study.work.ledger.participants()] == ["done", "done", "no work"]


def test_an_expired_lease_goes_to_the_next_worker_and_both_are_paid(either):
    either.plan(1, "--bonus", 0.25)
    ann, bob, cy = either.join("ann"), either.join("bob"), either.join("cy")
    held = either.lease(ann)
    either.now += LEASE - 1
    assert either.lease(cy) is None
    either.now += 1
    assert either.write(bob).dialog == held.dialog
    assert either.lease(ann).id == held.id  # a reload finds her draft
    assert either.state(either.write(ann, held)) == "accepted"
    assert sorted(either.lists().values()) == ["ann\nbob\n", "ann,0.25\nbob,0.25\n"]


def test_late_work_is_kept_if_nobody_took_it_and_counts_once(study):
    study.plan(2)
    ann = study.join("ann")
    held = study.lease(ann)
    study.now += 10 * LEASE
    first = study.write(ann, held)
    assert study.write(ann, held, words="second thoughts") == first
    assert list(study.work.writings()) == [first.paraphrase]


def test_disagreement_requeues_up_to_the_cap(study):
    study.plan(1, "--requeues", 1)
    first = study.write(study.join("ann"))
    assert study.lease(study.join("ann", "verify")) is None  # her own
    study.verify(study.join("bob", "verify"), wrong=99)
    assert study.state(first) == "pruned"
    assert study.lease(study.join("bob")) is None  # he has seen it
    cy = study.join("cy")
    with pytest.raises(AlreadyWritten):
        study.write(cy, words="ann")
    second = study.write(cy)
    study.verify(study.join("di", "verify"), wrong=99)
    assert study.state(second) == "pruned" and study.lease(study.join("ed")) is None
    progress = study.status.rounds["reword"]
    assert (progress.done, progress.requeued, progress.given_up) == (0, 1, 1)


def test_a_misread_line_is_dropped_from_a_verified_dialog(study):
    study.plan(1, "--agreement", 0.5)
    task = study.write(study.join("ann"))
    readings = study.work.readings(study.verify(study.join("bob", "verify"), wrong=1).id)
    (usable,) = study.work.store.usable(study.paraphrase(task.dialog, "").key)
    texts = [text for turn in usable.texts for text in turn]
    assert study.state(task) == "verified"
    assert [number for number, text in enumerate(texts) if text is None] == [min(readings)]
    asked = len(readings)
    assert [(each.agreement.agreed, each.agreement.asked) for each in study.status.workers] == [(asked - 1, asked)] * 2
    study.work.decide(task, "approved")
    assert study.work.store.usable(usable.key) == [usable]
    study.work.decide(task, "overruled")
    assert study.work.store.usable(usable.key) == [study.paraphrase(task.dialog, "ann")]


def test_an_ambiguous_line_must_be_found_ambiguous(small_corpus):
    said = [turn.user for dialog in small_corpus.dialogs() for turn in dialog.turns if len(turn.user.objects) == 1]
    unclear = next(each for each in said if each.ambiguous_mention)
    clear = next(each for each in said if not each.ambiguous_mention)
    assert finds_objects(Reading(unclear=True), unclear) and not finds_objects(Reading(unclear=True), clear)
    assert finds_objects(Reading(objects=clear.objects), clear) and not finds_objects(
        Reading(objects=unclear.objects), unclear
    )
    assert finds_objects(Reading(objects=unclear.ambiguous_mention.candidates), unclear)
    assert not finds_objects(Reading(objects=(*clear.objects, 999)), clear)


def test_imported_work_is_verified_and_not_bought_again(study):
    study.work.ledger.adopt(None, [Queued(0, True), Queued(1, True)])
    study.work.store.add(study.paraphrase(0, "imported"), "csv:ann")
    study.work.store.add(study.paraphrase(1, "generated").model_copy(update={"source": "model"}))
    assert study.lease(study.join("bob")).dialog == 1
    assert study.lease(study.join("ann", "verify")) is None
    assert study.state(study.verify(study.join("cy", "verify"))) == "verified"


def test_a_dialog_with_nothing_to_ask_is_not_verified(study):
    study.plan(1)
    study.write(study.join("ann"))
    materials = study.work.materials
    study.work.materials = lambda dialog: replace(materials(dialog), pictures={})
    assert study.lease(study.join("bob", "verify")) is None
    assert study.status.rounds["verify"].planned == 0


def test_every_decision_can_be_undone(study):
    study.plan(1)
    work, ann, bob = study.work, study.join("ann"), study.verifier("bob")
    task = study.write(ann, flags={0: "it is fine"})
    assert study.state(task) == "review" and study.status.rounds["verify"].open == 1
    assert (study.figures(ann).standing, study.figures(ann).hold) == ("to review", "an open flag")
    with pytest.raises(DecisionRefused, match="nothing to overrule"):
        work.decide(task, "overruled")
    work.decide(task, "approved")
    study.verify(bob, wrong=99)
    steps = [
        (task, "overruled", "accepted"),
        (task, "rejected", "rejected"),
        (task, "approved", "pruned"),
        (bob, "rejected", "accepted"),
        (bob, "approved", "pruned"),
        (ann, "rejected", "rejected"),
    ]
    before = []
    for subject, decision, state in steps:
        before.append(study.status)
        for _ in range(2):  # a double click
            work.decide(subject, decision)
            assert study.state(task) == state
    for subject, decision, _ in reversed(steps):
        for _ in range(2):
            work.decide(subject, decision, undo=True)
            assert study.status == before[-1]
        before.pop()
    work.decide(task, "approved", undo=True)
    work.decide(bob, "rejected")
    assert study.state(task) == "review"


def usable_lines(study, dialog):
    return [by_line(each.texts) for each in study.work.store.usable(study.paraphrase(dialog, "").key)]


def test_a_flagged_line_holds_only_itself(study):
    study.plan(2)
    ann = study.join("ann")
    task, other = study.write(ann, flags={1: "it is fine"}), study.write(ann)
    for _ in ("before it is verified", "and after"):
        (lines,) = usable_lines(study, task.dialog)
        assert [number for number, text in enumerate(lines) if text is None] == [1]
        assert (study.state(task), study.state(other)) == ("review", "accepted")
        if not study.status.rounds["verify"].answers:
            assert study.verify(study.verifier("bob")).paraphrase == task.paraphrase
    study.work.decide(task, "approved")
    assert study.state(task) == "verified" and all(usable_lines(study, task.dialog)[0])


def test_a_failed_sample_holds_its_writers_unverified_work_until_it_is_reviewed(study):
    study.plan(5, "--per-worker", 4)
    work, ann, bob = study.work, study.join("ann"), study.verifier("bob")
    tasks = [*(study.write(ann) for _ in range(4)), study.write(study.join("cy"))]

    def states():
        return " ".join(map(study.state, tasks))

    study.verify(bob), study.verify(bob, wrong=99)
    held = "verified pruned held held accepted"
    assert states() == held and usable_lines(study, tasks[2].dialog) == []
    assert study.status.rounds["reword"].waiting == 2 and "review them" in study.command("status").stdout
    for subject, decision, expected in (
        (tasks[1], "overruled", "verified accepted accepted accepted accepted"),
        (tasks[1], "rejected", "verified rejected held held accepted"),
        (tasks[2], "approved", "verified pruned accepted held accepted"),
        (bob, "rejected", "accepted accepted accepted accepted accepted"),
        (ann, "approved", held),  # paying a writer vouches for none of their words
    ):
        work.decide(subject, decision)
        assert states() == expected
        work.decide(subject, decision, undo=True)
        assert states() == held
    (writer,) = work.doubted_writers()
    assert writer[1:] == ("ann", 1, 2, None)
    work.release(writer.id)
    assert states() == "verified pruned accepted accepted accepted"
    study.verify(bob, wrong=99)
    assert states() == "verified pruned pruned held accepted"
    study.verify(bob)
    assert states() == "verified pruned pruned verified accepted"


def test_a_writer_is_not_blamed_where_the_template_is_misread_too(study):
    study.plan(3, "--agreement", 1)
    ann, bob = study.join("ann"), study.verifier("bob")
    tasks = [study.write(ann) for _ in range(3)]
    asked = len(study.work.readings(study.verify(bob, wrong=1, templates=1).id))
    assert study.state(tasks[0]) == "verified" and all(usable_lines(study, tasks[0].dialog)[0])
    agreements = [(each.agreement.agreed, each.agreement.asked) for each in study.status.workers]
    assert agreements == [(asked - 1, asked - 1), (asked - 1, asked)]

    study.verify(bob, wrong=99, templates=99)  # which shows nothing about the writer
    assert study.state(tasks[1]) == "accepted" and study.figures(ann).agreement.asked == asked - 1

    task, material = study.lease(bob), study.work.materials(tasks[2].dialog)
    readings = {number: right_reading(material, number) for number in range(len(material.lines))}
    study.work.store_readings(task, readings | {0: wrong_reading(material, 0)})
    study.work.store_readings(task, readings)  # too late: the second look has shown which line was wrong
    assert study.work.second_look(task) == [0] and not study.work.task(task.id).finished
    study.work.store_second_look(task, {0: Reading(nonsense=True)})  # not as the rewording was read
    assert study.state(tasks[2]) == "verified" and usable_lines(study, tasks[2].dialog)[0][:2] == [None, "ann"]


def test_a_new_plan_judges_stored_work_at_once_and_approving_harms_nothing(study):
    study.plan(1, "--agreement", 0.5)
    task = study.write(ann := study.join("ann"))
    study.verify(study.verifier("bob"), wrong=1)
    for agreement, state, reopened in ((1, "pruned", 1), (0.5, "verified", 0)):
        study.plan(1, "--replace", "--agreement", agreement)
        assert (study.state(task), study.status.rounds["reword"].open) == (state, reopened)
        rounds = study.status.rounds
        study.work.decide(ann, "approved")
        assert (study.state(task), study.status.rounds) == (state, rounds)
        study.work.decide(ann, "approved", undo=True)


def test_work_in_hand_outlasts_a_new_plan(either):
    either.plan(1)
    held = either.lease(ann := either.join("ann"))
    either.plan(1, "--replace", "--seed", 1)
    assert either.work.ledger.queue()[0].dialog != held.dialog
    assert either.state(either.write(ann, held)) == "accepted" and either.figures(ann).approve


def test_each_prolific_study_has_its_own_lists(either):
    either.plan(3, "--per-worker", 1, "--bonus", 0.1)
    for name, study_id in (("ann", "pilot"), ("bob", "main"), ("cy", "main")):
        either.write(either.join(name, study=study_id))
    first = either.work.job.rounds[0]
    assert either.lists() == {
        f"001-{first}-pilot-approve.txt": "ann\n",
        f"001-{first}-pilot-bonus.csv": "ann,0.10\n",
        f"001-{first}-main-approve.txt": "bob\ncy\n",
        f"001-{first}-main-bonus.csv": "bob,0.10\ncy,0.10\n",
    }


def test_rejecting_a_writer_costs_their_verifier_nothing(either):
    either.plan(2, "--per-worker", 1, "--agreement", 0.4)
    ann, bob, cy = either.join("ann"), either.join("bob"), either.verifier("cy")
    either.write(ann), either.write(bob)
    either.verify(cy), either.verify(cy, wrong=99)
    before = either.figures(cy)
    either.work.decide(ann, "rejected")
    assert either.figures(cy) == before and before.agreement.agreed


def test_no_list_is_replaced(study, corpus):
    study.plan(1)
    study.write(ann := study.join("ann"))
    (path := private_folder(corpus) / "prolific/001-reword-approve.txt").parent.mkdir()
    path.write_text("bob\n")
    assert "does not know" in study.command("status", "--lists", status=1).output
    assert path.read_text() == "bob\n" and study.figures(ann).paid == ()


def test_whatever_the_first_round_is_paid_for_can_be_tested(either):
    either.plan(1, "--requeues", 1)
    either.write(ann := either.join("ann"))
    either.verify(bob := either.verifier("bob"))
    either.work.decide(bob, "rejected")
    either.verify(either.verifier("cy"), wrong=99)
    either.work.decide(ann, "rejected")
    second = either.write(either.join("di"))
    either.verify(either.verifier("ed"))
    assert either.state(second) == "verified"
    assert [progress.done for progress in either.status.rounds.values()] == [1, 1]


def test_nobody_is_listed_for_pay_twice(study, corpus):
    study.plan(8, "--per-worker", 2, "--minutes", 6, "--pay", 12, "--bonus", 0.25)  # a reward of 3.00
    ann, bob, cy, di = (study.join(name) for name in ("ann", "bob", "cy", "di"))
    for person in (ann, ann, bob, cy, di, di):
        study.write(person)
    flagged = study.write(cy, flags={0: ""})
    abandoned = study.lease(bob)
    assert study.status.workers[1].bonus == 0  # he may yet finish
    study.work.decide(di, "rejected")
    first = {"001-reword-approve.txt": "ann\n", "001-reword-bonus.csv": "ann,0.50\nbob,1.75\n"}
    assert "bob,1.75" in study.command("status").output
    assert study.lists() == study.lists() == first
    assert "3.50 in batch 001" in study.command("status").output
    assert study.lease(bob) is None
    study.write(bob, abandoned)  # from a page that was still open: it earns the rest, and no code
    study.work.decide(flagged, "approved")
    assert study.lists() == first | {"002-reword-approve.txt": "cy\n", "002-reword-bonus.csv": "bob,1.75\ncy,0.50\n"}
    figures = json.loads(study.command("status", "--json").stdout)
    assert [each["standing"] for each in figures["workers"]] == ["finished", "left", "finished", "rejected"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("reword.toml", "answer = 2", "answer = 4", "reword.toml: quiz.0: answer must be"),
        ("verify.toml", "lease_minutes", "lease", "verify.toml: lease_minutes"),
        ("verify.toml", 'no_work = "', 'no_work = "=', "codes.no_work"),
    ],
)
def test_bad_settings_are_named(tmp_path, name, old, new, cause):
    for file, text in default_files().items():
        Path(tmp_path, file).write_text(text.replace(old, new) if file == name else text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_content(tmp_path)
