"""Decisions, late answers and codes, as the requester and workers meet them in Chromium."""

import csv
import shutil
from urllib.parse import urlencode

import pytest
from crowd import Visitor, reworded
from playwright.sync_api import expect
from studies import LEASE, Study
from task_pages import expect_line, page_data

from paraphrase_ui.files.names import line_name, task_name
from paraphrase_ui.study.plan import QUESTIONS, REWORDING, Queued
from paraphrase_ui.tasks import dialog_key
from scenetalk.corpus.collected.study import open_study
from scenetalk.corpus.reader import Corpus

ASIDES = ("My elbow agrees with Thursday.", "The moon owes me soup.", "Anyway, I was born tomorrow.")
both_kinds = pytest.mark.parametrize("study", [REWORDING, QUESTIONS], ids=lambda job: job.name, indirect=True)


class BrowsedStudy(Study):
    def overview(self):
        self.page.goto(f"{self.url}/requester/?token={self.site.token}")

    def look_at(self, person):
        self.overview()
        self.page.get_by_role("link", name=person.worker, exact=True).click()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def expect_dialog(self, state, *buttons):
        expect(self.page.locator(".review header .badge")).to_have_text(state)
        expect(self.page.locator(".review button")).to_have_text(list(buttons))

    def expect_worker(self, standing, *buttons):
        expect(self.page.locator(".board > header .badge")).to_have_text(standing)
        expect(self.page.locator(".board > header button")).to_have_text(list(buttons))

    def visit(self, name, round_=None):
        """In a browser of their own."""
        page = self.page.context.browser.new_page()
        page.goto(f"{self.url}/{round_ or self.work.job.rounds[0]}/?{urlencode(Visitor(self.url, name).link)}")
        return page

    def type_dialog(self, page, person, words=reworded):
        texts = words(self.work.materials(self.lease(person).dialog))
        for number, text in enumerate(texts, 1):
            page.locator(f".line:nth-child({number}).current textarea").fill(text)
            page.keyboard.press("Enter")
        return texts

    def import_sheet(self, words, dialogs, status=0):
        path = self.corpus.path.with_name("sheet.csv")
        with path.open("w", newline="", encoding="utf-8") as file:
            sheet = csv.writer(file)
            sheet.writerow(["task", "line", "paraphrase"])
            for material in map(self.work.materials, dialogs):
                task = task_name(material.dialog.id, dialog_key(material.dialog))
                lines = zip(material.lines, words(material), strict=False)
                sheet.writerows([task, line_name(line.turn, line.speaker), text] for line, text in lines)
        return self.command("import", path, status=status).output

    def exported(self, dialog_id):
        usable = self.work.store.usable(dialog_key(self.work.materials(dialog_id).dialog))
        return [[text for turn in each.texts for text in turn] for each in usable]

    @property
    def codes(self):
        return self.site.codes(self.work.job.rounds[0])


@pytest.fixture
def study(request, browser, pictured_corpus, run, tmp_path):
    corpus = Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "corpus"))
    with open_study(corpus, getattr(request, "param", REWORDING)) as work:
        study = BrowsedStudy(work, run, corpus)
        with study.served() as study.url:
            study.page = browser.new_page()
            yield study


def test_undoing_and_overruling_are_separate_buttons(study):
    study.plan(1)
    task = study.write(ann := study.join("ann"))
    study.verify(study.verifier("bob"), wrong=99)
    study.look_at(ann)
    study.click("Reject dialog")
    study.expect_dialog("rejected", "Undo rejection")
    study.click("Undo rejection")
    study.expect_dialog("pruned", "Overrule verifier", "Reject dialog")
    assert study.exported(task.dialog) == []

    study.expect_worker("to review", "Overrule hold", "Reject worker")
    study.click("Reject worker")
    study.expect_worker("rejected", "Undo rejection")
    study.expect_dialog("rejected")
    expect(study.page.locator(".review .reason")).to_contain_text("its writer is rejected")
    stale = study.page.request.post(f"{study.url}/requester/tasks/{task.id}/approved")
    assert stale.status == 409 and "Its writer is rejected" in stale.text()
    study.click("Undo rejection")
    study.click("Overrule hold")
    study.expect_worker("approved", "Undo approval", "Reject worker")
    study.expect_dialog("pruned", "Overrule verifier", "Reject dialog")
    study.click("Undo approval")

    study.click("Overrule verifier")
    study.expect_dialog("accepted", "Undo overruling", "Reject dialog")
    study.expect_worker("finished", "Approve worker", "Reject worker")
    assert len(study.exported(task.dialog)) == study.status.rounds["verify"].done == 1


def test_an_approved_dialog_stays_verified(study):
    study.plan(1, "--agreement", 0.5)
    study.write(ann := study.join("ann"))
    study.verify(study.verifier("bob"))
    study.look_at(ann)
    study.click("Approve dialog")
    study.expect_dialog("verified", "Undo approval", "Reject dialog")
    study.overview()
    expect(study.page.locator("#verify .figure")).to_have_text("1 of 1 dialogs")


@both_kinds
def test_rejecting_a_paid_worker_shows_their_pay_and_asks_first(study):
    study.plan(1, "--minutes", 12, "--pay", 12, "--bonus", 0.25)
    study.write(ann := study.join("ann"))
    study.lists()
    paid = "3.25 in batch 001 (3.00 on approval, 0.25 bonus)"
    study.overview()
    expect(study.page.locator(".paid")).to_have_text("3.25 in batch 001")
    study.look_at(ann)
    expect(study.page.locator("#pay")).to_contain_text(paid)
    for button in ("Reject dialog", "Reject worker"):
        study.click(button)
        expect(study.page.locator("main")).to_contain_text(f"ann has been paid {paid}")
        study.page.get_by_role("link", name="Cancel").click()
        study.expect_worker("finished", "Approve worker", "Reject worker")
    study.click("Reject worker")
    study.click("Reject anyway")
    study.expect_worker("rejected", "Undo rejection")
    expect(study.page.locator("#pay")).to_contain_text(paid)


def test_a_rejection_that_is_undone_leaves_the_dialog_in_hand(study):
    study.plan(1)
    ann = study.join("ann")
    texts = study.type_dialog(page := study.visit("ann"), ann)
    study.look_at(ann)
    study.click("Reject worker")
    study.click("Undo rejection")
    study.expect_worker("working", "Approve worker", "Reject worker")
    page.click("#submit")
    expect(page.locator("#code")).to_have_text(study.codes.completed)
    assert study.exported(study.work.ledger.queue()[0].dialog) == [texts]


def test_a_late_dialog_is_kept_and_paid(study):
    study.plan(1, "--bonus", 0.25)
    ann = study.join("ann")
    texts = study.type_dialog(page := study.visit("ann"), ann)
    study.now += 100 * LEASE
    taken = study.write(study.join("bob"))
    page.click("#submit")
    expect(page.locator("#code")).to_have_text(study.codes.completed)
    assert texts in study.exported(taken.dialog)
    assert study.lists() == {"001-reword-approve.txt": "ann\nbob\n", "001-reword-bonus.csv": "ann,0.25\nbob,0.25\n"}


@both_kinds
def test_a_code_is_final(study):
    study.plan(1)
    ann, bob = study.join("ann"), study.join("bob")
    study.write(ann)
    pages = [study.visit(name) for name in ("bob", "cy", "")]  # after the quiz, before consent, and with no id
    study.work.decide(ann, "rejected")
    given, first = study.codes.no_work, study.work.job.rounds[0]
    settings = study.site.content.settings
    settings[first] = settings[first].model_copy(update={"codes": study.codes.model_copy(update={"no_work": "EDITED"})})
    for page in pages:
        page.reload()
    for page in (*pages, study.visit("cy")):
        expect(page.locator("#code")).to_have_text(given)
    assert Visitor(study.url, "cy", first).consent().code == given
    assert [each.worker for each in study.status.workers] == ["ann", "bob"]
    assert study.figures(bob).standing == "found no work"
    expect(study.visit("di").get_by_role("button", name="I agree")).to_be_visible()


def test_partly_imported_dialogs_count_once_and_draw_no_verifier(study):
    study.plan(10)
    dialogs = [queued.dialog for queued in study.work.ledger.queue()[:3]]
    assert "Stored 3 new" in study.import_sheet(lambda material: reworded(material)[:1], dialogs)
    study.overview()
    for round_, counts in (("reword", "0 10 0 0"), ("verify", "0 0 10 0")):
        expect(study.page.locator(f"#{round_} .figure")).to_have_text("0 of 10 dialogs")
        assert study.page.locator(f"#{round_} dd").all_text_contents()[:4] == counts.split()
    expect(study.visit("bob", "verify").locator("#code")).to_have_text(study.site.codes("verify").no_work)


@both_kinds
def test_rejecting_nonsense_lifts_the_hold_on_whoever_could_not_follow_it(study):
    study.plan(1)
    study.write(ann := study.join("ann"))
    study.verify(bob := study.verifier("bob"), wrong=99)
    study.overview()
    row = study.page.locator(f"#worker-{bob.id}")
    expect(row).to_contain_text("to review low agreement")
    study.page.locator(f"#worker-{ann.id}").get_by_role("button", name="Reject").click()
    expect(row.locator(".badge")).to_have_text("finished")
    assert list(study.lists().values()) == ["bob\n"]


def gibberish(material):
    return [f"banana {' '.join(reversed(line.utterance.text.split()))} blah $7777" for line in material.lines]


def past_the_checker(material):
    """Nonsense in as many lines as the checker lets by."""
    texts = [
        next(
            draft for draft in (*(f"{text} {aside}" for aside in ASIDES), text) if material.check(line, draft).accepted
        )
        for line, text in zip(material.lines, reworded(material), strict=True)
    ]
    assert any(text.endswith(ASIDES) for text in texts)
    return texts


@pytest.mark.parametrize("route", ["typed", "imported"])
def test_nonsense_ends_in_no_export(study, route, run, tmp_path):
    """The checker stops most. A verifier stops the rest in one dialog, which holds back the writer's other."""

    def export(text, status=0):
        options = ("--format", "simmc2.1", "--text", text)
        return run("export", study.corpus.path, tmp_path / text, *options, status=status).output

    sampled, other = sorted(range(12), key=lambda dialog: len(study.work.materials(dialog).lines))[:2]
    study.work.ledger.adopt(None, [Queued(sampled, True), Queued(other, False)])
    if route == "typed":
        ann, page = study.join("ann"), study.visit("ann")
        texts = gibberish(study.work.materials(sampled))
        page.fill(".current textarea", texts[0])
        page.keyboard.press("Enter")
        expect(page.locator(".current.refused .problems p").first).to_be_visible()
        assert page.request.post(study.url + page_data(page)["address"], data={"texts": texts}).status == 422
    else:
        assert "every line was rejected" in study.import_sheet(gibberish, [sampled], status=1)
    assert "no dialog has human text" in export("human", status=1) and not study.work.writings()

    if route == "typed":
        for place in ("2", None):
            study.type_dialog(page, ann, past_the_checker)
            page.click("#submit")
            expect(page.locator(".place b" if place else "#code")).to_have_text(place or study.codes.completed)
    else:
        assert "Stored 2 new" in study.import_sheet(past_the_checker, [sampled, other])
    study.verifier("bob")
    page = study.visit("bob", "verify")
    for number in range(len(study.work.materials(sampled).lines)):
        expect_line(page, number)
        page.click(".current .nonsense")
        page.click(".current .next")
    page.click("#submit")
    expect(page.locator("#code")).to_have_text(study.site.codes("verify").completed)
    assert "until you review them: 1" in export("human", status=1)
    export("best"), export("template")
    best, template = (
        (tmp_path / text / "simmc2.1_dials_dstc11_train.json").read_bytes() for text in ("best", "template")
    )
    assert best == template

    study.overview()
    study.page.get_by_role("link", name="Review").click()
    badges = study.page.locator(".review header .badge")
    expect(study.page.locator(".notice.bad").first).to_have_text("The verifier found that it makes no sense.")
    for button, state in (
        ("Release all held dialogs", "accepted"),
        ("Undo release", "held"),
        ("Approve dialog", "accepted"),
        ("Undo approval", "held"),
    ):
        study.click(button)
        expect(badges).to_have_text(["pruned", state])
