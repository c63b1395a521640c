"""Random histories of a study, of each kind: workers, imports, decisions, undos, new plans and payment batches."""

import random
from collections import Counter
from contextlib import suppress
from functools import partial

import pytest
from studies import LEASE, Study

from paraphrase_ui.files.corrections import Imported, store_versions
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.storage.store import by_line, readable_store, writable_store
from paraphrase_ui.study.ledger import Ledger
from paraphrase_ui.study.payments import issue_lists
from paraphrase_ui.study.plan import QUESTIONS, REWORDING, Plan, Terms, Time, cents, draw_queue
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.work import DecisionRefused
from scenetalk.corpus.collected.study import materials_of

DIALOGS = range(5)
SEEDS, STEPS = range(8), 60
TERMS = {
    "dialogs": [1, 3, 5, 5],
    "per_worker": [1, 2, 3],
    "per_verifier": [1, 2],
    "requeues": [0, 1, 2],
    "agreement": [0.5, 1],
    "bonus": [0, 0.25],
}
FIXED_TERMS = {"seed": 0, "split": None, "verify": 1, "pay": 12, "fee": 0}
WEIGHTS = {
    "arrive": 6, "load_page": 2, "submit": 4, "leases_run_out": 2, "import_a_sheet": 2, "decide": 3,
    "decide_and_undo": 3, "review_a_writer": 3, "plan": 1, "pay": 2,
}  # fmt: skip


class History:
    def __init__(self, job, store, materials, seed):
        self.store, self.rng, self.reached = store, random.Random(seed), Counter()
        ledger = Ledger(self.store)
        self.work = (
            RewordingWork(ledger, materials) if job is REWORDING else QuestionWork(ledger, materials, self.store)
        )
        self.study = Study(self.work)
        # What the test itself saw happen.
        self.people, self.pages, self.texts, self.endings = [], {}, {}, {}
        self.writers = {}
        self.answers, self.approvals, self.bonuses = Counter(), Counter(), Counter()

    def plan(self):
        terms = {name: self.rng.choice(values) for name, values in TERMS.items()}
        time, count = Time(minutes=2, basis=""), terms["dialogs"]
        per_dialog = dict.fromkeys(self.work.job.rounds, time)
        plan = Plan(terms=Terms(**terms, **FIXED_TERMS), introduction=time, per_dialog=per_dialog)
        self.work.adopt(plan, draw_queue(DIALOGS, count, count, 0))

    def arrive(self):
        round_, study = self.rng.choice(self.work.job.rounds), self.rng.choice(["pilot", "main"])
        has_work = self.study.status.rounds[round_].open > 0
        self.people.append(person := self.study.join(f"{study}-{len(self.people)}", round_, study))
        self.load_page(person)
        assert (person.id in self.pages) == has_work
        for _ in range(self.rng.randrange(3)):
            self.submit(person)
            self.load_page(person)

    def load_page(self, person=None):
        if task := self.study.lease(person := person or self.rng.choice(self.people)):
            assert person.id not in self.endings
            assert self.pages.setdefault(person.id, task).id == task.id

    def submit(self, person=None):
        """Whatever has happened since their page was loaded."""
        person = person or self.rng.choice([each for each in self.people if each.id in self.pages] or self.people)
        if task := self.pages.pop(person.id, None):
            self.reached["late answer"] += task.expires < self.study.now
            if person.round == self.work.job.rounds[0]:
                flags = {0: "it is fine"} if self.rng.random() < 0.2 else {}
                written = self.study.write(person, task, flags).paraphrase
                self.texts[written] = self.writers[written] = person.worker
            else:
                self.study.verify(person, self.rng.choice([0, 1, 99]), task, self.rng.choice([0, 0, 1, 99]))
            self.answers[person.worker] += 1

    def leases_run_out(self):
        self.study.now += 2 * LEASE

    def import_a_sheet(self):
        writer = self.rng.choice(["", "a writer with a name"])
        words = f"{writer} version {self.rng.randrange(3)}"
        paraphrase = self.study.paraphrase(self.rng.choice(DIALOGS[:2]), words, "csv")
        if self.rng.random() < 0.5:
            lines = ((words, None), *[(None, None)] * (len(paraphrase.texts) - 1))
            paraphrase = paraphrase.model_copy(update={"texts": lines})
        known = set(self.work.writings())
        self.reached.update(store_versions(self.store, [Imported(paraphrase, writer)]))
        if self.work.job is REWORDING:
            self.writers |= dict.fromkeys(self.work.writings().keys() - known, writer)
            ids = [each for each in self.work.writings() if self.store.written(each).key == paraphrase.key]
            self.texts[next(each for each in ids if self.first_words(each) == words)] = words

    def some_decision(self):
        written = [task for task in self.work.all_tasks() if task.finished and task.round == self.work.job.rounds[0]]
        if written and self.rng.random() < 0.6:
            return self.rng.choice(written), self.rng.choice(["rejected", "approved", "overruled"])
        workers = [each for each in self.people if self.answers[each.worker] or each.id in self.pages]
        return self.rng.choice(workers or self.people), self.rng.choice(["rejected", "approved"])

    def decide(self):
        with suppress(DecisionRefused):
            self.work.decide(*self.some_decision(), undo=self.rng.random() < 0.3)

    def decide_and_undo(self):
        made = []
        for _ in range(3):
            (subject, decision), before, count = self.some_decision(), self.everything(), self.decisions()
            with suppress(DecisionRefused):
                self.work.decide(subject, decision)
            if self.decisions() > count:
                made.append((subject, decision, before))
                self.reached[f"undo {decision}"] += self.everything() != before
        for subject, decision, before in reversed(made):
            self.work.decide(subject, decision, undo=True)
            assert self.everything() == before

    def review_a_writer(self):
        """Releases their held work, or decides on an import, and sometimes takes that back."""
        if self.work.job is not REWORDING:
            return
        before, count = self.everything(), self.decisions()
        imports = [id_ for id_ in self.writers if self.store.written(id_).route == "csv"]
        if held := [each.id for each in self.work.doubted_writers() if each.held]:
            self.work.release(held[0])
            (writer,) = (each for each in self.work.doubted_writers() if each.id == held[0])
            assert not writer.held
            name, undo = "release", partial(self.work.release, writer.id, writer.released)
        elif imports:
            decision = self.rng.choice(imports), self.rng.choice(["rejected", "approved", "overruled"])
            with suppress(DecisionRefused):
                self.work.decide_on_import(*decision)
            name, undo = "on an import", partial(self.work.decide_on_import, *decision, undo=True)
        if self.decisions() > count and self.rng.random() < 0.7:
            self.reached[f"undo {name}"] += self.everything() != before
            undo()
            assert self.everything() == before

    def only_doubted_work_is_held(self, writings):
        verifications = self.store.verifications()
        failed = {
            self.writers[id_]
            for id_, each in writings.items()
            if each.verification and not verifications[each.verification].passed and each.decision != "overruled"
        }
        released = {each.name for each in self.work.doubted_writers() if each.released}
        for id_, each in writings.items():
            if each.state == "held":
                assert self.writers[id_] in failed
            elif each.state in ("accepted", "review") and not each.decision and not each.verification:
                assert self.writers[id_] not in failed - released
        for dialog in DIALOGS:
            for paraphrase in self.store.usable(self.study.paraphrase(dialog, "").key):
                for line, text in enumerate(by_line(paraphrase.texts)):
                    if text and not paraphrase.proofs[line].checker:
                        assert any(self.texts.get(id_) == text and each.decision for id_, each in writings.items())

    def pay(self):
        def upload(name, data):
            for line in data.decode().splitlines():
                worker, _, amount = line.partition(",")
                studies = {each.study for each in self.people if each.round == name.split("-")[1]}
                assert studies == {worker.split("-")[0]} or f"-{worker.split('-')[0]}-" in name
                if amount:
                    self.bonuses[worker] += cents(float(amount))
                else:
                    self.approvals[worker] += 1

        issue_lists(self.work, upload)
        assert issue_lists(self.work, upload) == []
        for person, figures in zip(self.work.ledger.participants(), self.study.status.workers, strict=True):
            if figures.standing in ("finished", "approved", "left"):
                least, _ = self.earnings(person)
                assert self.received(person) >= least
                self.reached["paid for a part"] += person.ending == "paid off"

    def earnings(self, person):
        """With a bonus for what is usable now, and with one for every dialog."""
        answers = self.answers[person.worker]
        reward = person.reward if person.ending == "done" else person.reward * answers // person.quota
        states = [each.state for id_, each in self.work.writings().items() if self.texts.get(id_) == person.worker]
        usable = states.count("verified") + states.count("accepted")
        return reward + person.bonus * usable, reward + person.bonus * answers

    def received(self, person):
        return person.reward * self.approvals[person.worker] + self.bonuses[person.worker]

    def decisions(self):
        return self.store.execute("SELECT count(*) FROM decisions")[0][0]

    def first_words(self, writing_id):
        if self.work.job is REWORDING:
            return self.store.written(writing_id).texts[0][0]
        return self.work.sets.get(writing_id).passage.questions[0].text

    def exported(self, store):
        keys = [self.study.paraphrase(dialog, "").key for dialog in DIALOGS]
        states = store.execute("SELECT id, state, verification FROM question_set_states")
        return [store.usable(key) for key in keys], [tuple(row) for row in states]

    def everything(self):
        return self.study.status, self.exported(self.store)

    def all_is_well(self):
        status, tasks, writings = self.study.status, self.work.all_tasks(), self.work.writings()
        queued = {each.dialog for each in self.work.ledger.queue()}
        for each in status.rounds.values():
            assert each.done + each.in_hand + each.open + each.waiting + each.given_up == len(queued)
        first, second = status.rounds.values()
        assert second.done <= first.done and first.answers + second.answers == self.answers.total()
        assert second.done + second.open + second.in_hand >= first.done  # nothing paid for is beyond testing
        assert first.done >= len(
            {t.dialog for t in tasks if t.paraphrase and writings[t.paraphrase].state == "verified"} & queued
        )
        assert {id_: self.first_words(id_) for id_ in self.texts} == self.texts
        for person, figures in zip(self.work.ledger.participants(), status.workers, strict=True):
            if person.ending:
                assert self.endings.setdefault(person.id, person.ending) == person.ending
            assert figures.dialogs == self.answers[person.worker] <= person.quota
            assert self.received(person) == sum(each.reward + each.bonus for each in figures.paid)
            assert self.approvals[person.worker] <= (person.ending == "done")
            assert self.received(person) <= self.earnings(person)[1]
        if self.work.job is REWORDING:
            self.only_doubted_work_is_held(writings)
        self.reached.update({each.state for each in writings.values()})

    def run(self):
        for step in ["plan", "arrive", *self.rng.choices(list(WEIGHTS), WEIGHTS.values(), k=STEPS)]:
            getattr(self, step)()
            self.all_is_well()
        # Once every hold is lifted, everyone who worked is paid.
        self.leases_run_out()
        for person in self.people:
            self.work.decide(person, "approved")
        self.pay()
        self.all_is_well()
        assert all(self.received(each) for each in self.people if self.answers[each.worker])


@pytest.mark.parametrize("job", [REWORDING, QUESTIONS], ids=lambda job: job.name)
def test_counts_add_up_undo_restores_no_text_is_lost_and_pay_is_right(job, pictured_corpus, tmp_path):
    materials, reached = materials_of(pictured_corpus), Counter()
    for seed in SEEDS:
        with writable_store(tmp_path / f"text{seed}", tmp_path / f"private{seed}") as store:
            for schema in ("main", "private"):
                store.execute(f"PRAGMA {schema}.synchronous = OFF")
            (history := History(job, store, materials, seed)).run()
            with readable_store(tmp_path / f"text{seed}") as shared:
                assert history.exported(shared) == history.exported(store)
        reached += history.reached
    wanted = {"late answer", "paid for a part", "undo rejected", "undo approved", "verified", "pruned", "rejected"}
    if job is REWORDING:
        wanted |= {"undo overruled", "undo release", "undo on an import", "review", "held", "replaced"}
    assert wanted <= set(reached)
