"""What a store holds: things that happened. No state is among them; `states` derives those."""

FORMAT = 2

# These travel with the corpus, so nothing in them names a worker or a time. The id of a set of questions, a reply or a
# verification is that of the task which made it: a random name that means something only in the private ledger.
TEXT_TABLES = """
CREATE TABLE paraphrases (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, dialog INTEGER NOT NULL, source TEXT NOT NULL, route TEXT NOT NULL,
    model TEXT, whole INTEGER NOT NULL,  -- an import may lack lines
    corrects TEXT,  -- the first version, of which this is a correction
    texts TEXT NOT NULL,
    writer TEXT  -- the same for all of one person's; only the private ledger knows who that is
);
CREATE TABLE proofs (  -- of one line; format 1 kept none
    paraphrase TEXT NOT NULL, line INTEGER NOT NULL, checker INTEGER, reader TEXT, spans TEXT NOT NULL,
    PRIMARY KEY (paraphrase, line)
) WITHOUT ROWID;
CREATE TABLE question_sets (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, dialog INTEGER NOT NULL,
    passage TEXT NOT NULL  -- the text as the asker saw it, with their questions
);
CREATE TABLE question_replies (
    id TEXT PRIMARY KEY, question_set TEXT NOT NULL, responses TEXT NOT NULL, outcomes TEXT NOT NULL
);
CREATE TABLE verifications (
    id TEXT PRIMARY KEY, subject TEXT NOT NULL, agreed INTEGER NOT NULL, asked INTEGER NOT NULL,
    passed INTEGER NOT NULL, misread TEXT NOT NULL, excused INTEGER NOT NULL,
    writer TEXT  -- whose other work it holds back if it fails; those of format 1 hold none
);
CREATE TABLE marks (  -- what the requester or an import has said of any of the above or of a writer, as it now stands
    id TEXT PRIMARY KEY, flagged INTEGER, decision TEXT, worker_rejected INTEGER, withdrawn INTEGER, replaced INTEGER,
    released INTEGER  -- of a writer: failures up to this row of `verifications` have been reviewed
) WITHOUT ROWID;
CREATE INDEX paraphrases_by_key ON paraphrases (key);
CREATE INDEX paraphrases_by_dialog ON paraphrases (dialog, source, whole, id);
CREATE INDEX question_sets_by_dialog ON question_sets (dialog, id);
CREATE INDEX verifications_by_subject ON verifications (subject);
CREATE INDEX failures_by_writer ON verifications (writer) WHERE NOT passed;
"""

PRIVATE_TABLES = """
CREATE TABLE IF NOT EXISTS private.authors (
    paraphrase TEXT NOT NULL, worker TEXT NOT NULL, PRIMARY KEY (paraphrase, worker)
);
CREATE TABLE private.pen_names (worker TEXT PRIMARY KEY, writer TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS private.facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS private.queue (position INTEGER PRIMARY KEY, dialog INTEGER UNIQUE, verify INTEGER);
CREATE TABLE private.plans (id INTEGER PRIMARY KEY, plan TEXT NOT NULL, made REAL);
CREATE TABLE private.participants (
    id INTEGER PRIMARY KEY, round TEXT NOT NULL, worker TEXT NOT NULL, study TEXT NOT NULL, session TEXT NOT NULL,
    consent TEXT NOT NULL, arrived REAL NOT NULL, quota INTEGER, reward INTEGER NOT NULL, bonus INTEGER NOT NULL,
    quiz_attempts INTEGER NOT NULL DEFAULT 0, passed REAL, ending TEXT,  -- written once
    UNIQUE (worker, round)
);
CREATE TABLE private.tasks (
    id TEXT PRIMARY KEY, participant INTEGER NOT NULL, round TEXT NOT NULL, dialog INTEGER NOT NULL,
    leased REAL NOT NULL, expires REAL NOT NULL, finished REAL,
    paraphrase TEXT,  -- the one written, or the one to verify; in a study of questions, their set
    flags TEXT NOT NULL DEFAULT '{}', readings TEXT NOT NULL DEFAULT '{}',
    second_look TEXT NOT NULL DEFAULT '{}'  -- readings of the template's lines
);
CREATE TABLE private.decisions (  -- on a worker or one of their tasks; with no participant, on an import or a writer
    id INTEGER PRIMARY KEY, participant INTEGER, task TEXT, decision TEXT NOT NULL, made REAL, undone REAL,
    up_to INTEGER  -- for `marks.released`
);
CREATE TABLE private.payments (
    participant INTEGER NOT NULL, batch INTEGER, approval INTEGER NOT NULL, bonus INTEGER NOT NULL, made REAL
);
CREATE INDEX private.tasks_by_dialog ON tasks (dialog);
CREATE INDEX private.tasks_by_participant ON tasks (participant);
CREATE INDEX private.decisions_by_participant ON decisions (participant, task);
"""
