"""From store format 1, which kept states, to format 2, which keeps what led to them.

A corpus has one text file and any number of private ones, which may be opened later or never. So the text file's script
gives each state a cause from that file alone, and a private file's script then puts the real causes in their place.
"""

from paraphrase_ui.storage.tables import PRIVATE_TABLES, TEXT_TABLES


def _set_aside(schema: str, table: str, columns: str) -> str:
    """Format 1 made a table only once it was needed."""
    return f"""
    CREATE TABLE IF NOT EXISTS {schema}.{table} ({columns});
    CREATE TEMP TABLE old_{table} AS SELECT * FROM {schema}.{table} ORDER BY rowid;
    DROP TABLE {schema}.{table};
    """


_PARTICIPANT = "id, round, worker, study, session, consent, arrived, quota, reward, bonus, quiz_attempts, passed"
_TASK = "id, participant, round, dialog, leased, expires, finished, paraphrase, flags, readings"
_NAME = "substr(authors.worker, instr(authors.worker, ':') + 1)"

TEXT_FROM_1 = f"""
{_set_aside("main", "paraphrases", "id")}
{_set_aside("main", "question_sets", "id, key, dialog, passage, state")}
{_set_aside("main", "question_replies", "id, question_set, responses, outcomes, rejected")}
{TEXT_TABLES}
INSERT INTO paraphrases SELECT id, key, dialog, source, route, model,
    NOT EXISTS (SELECT 1 FROM json_tree(texts) WHERE type = 'null'), NULL, texts,
    iif(source = 'human' AND route != 'site', 'earlier imports', NULL) FROM old_paraphrases;
INSERT INTO question_sets SELECT id, key, dialog, passage FROM old_question_sets;
INSERT INTO question_replies SELECT id, question_set, responses, outcomes FROM old_question_replies;

-- With no lines asked about, no plan judges these again.
INSERT INTO verifications SELECT 'earlier ' || id, id, 0, 0, state = 'verified', struck, 0, NULL
    FROM old_paraphrases WHERE state IN ('verified', 'pruned');
INSERT INTO verifications SELECT id, question_set,
    (SELECT count(*) FROM json_each(outcomes) WHERE json_array_length(value, '$.agreeing')),
    (SELECT count(*) FROM json_each(outcomes)),
    EXISTS (SELECT 1 FROM json_each(outcomes) WHERE json_extract(value, '$.fate') = 'kept'), '[]', 0, NULL
    FROM old_question_replies;
INSERT INTO marks (id, flagged, withdrawn) SELECT id, state = 'review', state = 'rejected'
    FROM (SELECT id, state FROM old_paraphrases UNION ALL SELECT id, state FROM old_question_sets)
    WHERE state IN ('review', 'rejected');
INSERT INTO marks (id, worker_rejected) SELECT id, TRUE FROM old_question_replies WHERE rejected;
"""

PRIVATE_FROM_1 = f"""
{_set_aside("private", "participants", f"{_PARTICIPANT}, stage, decision, approval_listed, bonus_listed")}
{_set_aside("private", "tasks", f"{_TASK}, state, decision, misread")}
{PRIVATE_TABLES}
UPDATE old_tasks SET decision = 'overruled' WHERE decision = 'restored';
UPDATE old_tasks SET expires = leased WHERE state = 'expired';
INSERT INTO plans (plan) SELECT value FROM facts WHERE name = 'plan';
INSERT INTO tasks ({_TASK}) SELECT {_TASK} FROM old_tasks;
INSERT INTO participants SELECT {_PARTICIPANT}, CASE
    WHEN stage NOT IN ('quiz', 'work') THEN stage
    WHEN stage = 'work' AND decision IS NULL AND id NOT IN (SELECT participant FROM tasks) THEN 'no work' END
    FROM old_participants;
INSERT INTO decisions (participant, task, decision)
    SELECT id, NULL, decision FROM old_participants WHERE decision IS NOT NULL
    UNION ALL SELECT participant, id, decision FROM old_tasks WHERE decision IS NOT NULL;

INSERT INTO pen_names SELECT {_NAME} AS name, 'writer of ' || min(paraphrase) FROM authors GROUP BY name;
UPDATE paraphrases SET writer = pen_names.writer FROM authors JOIN pen_names ON pen_names.worker = {_NAME}
    WHERE paraphrase = id AND source = 'human';

-- Only sums were kept, so the batch is known only if there was no other.
INSERT INTO payments (participant, batch, approval, bonus)
    SELECT id, (SELECT 1 FROM facts WHERE name = 'batches' AND value = '1'), approval_listed, bonus_listed
    FROM old_participants WHERE approval_listed OR bonus_listed;

INSERT INTO marks (id, flagged, decision, worker_rejected)
    SELECT iif(task.round IN ('reword', 'ask'), paraphrase, task.id), flags != '{{}}', task.decision,
        worker.decision IS 'rejected'
    FROM old_tasks AS task JOIN old_participants AS worker ON worker.id = participant WHERE state = 'done'
    ON CONFLICT DO UPDATE SET
        flagged = excluded.flagged, decision = excluded.decision, worker_rejected = excluded.worker_rejected,
        withdrawn = withdrawn AND NOT (excluded.worker_rejected OR excluded.decision IS 'rejected');
INSERT OR IGNORE INTO verifications
    SELECT id, paraphrase, asked - wrong, asked, 1.0 * (asked - wrong) / asked >= coalesce(
        (SELECT json_extract(plan, '$.terms.agreement') FROM plans), 0.75), misread, 0, NULL
    FROM (SELECT *, (SELECT count(*) FROM json_each(readings)) AS asked, json_array_length(misread) AS wrong
        FROM old_tasks WHERE round = 'verify' AND state = 'done');

-- The verification that counts keeps its outcome, which an earlier plan may have given it, so no export changes.
UPDATE verifications SET passed = earlier.passed FROM verifications AS earlier
    WHERE earlier.id = 'earlier ' || verifications.subject AND verifications.rowid = (
        SELECT max(other.rowid) FROM verifications AS other LEFT JOIN marks USING (id)
        WHERE other.subject = earlier.subject AND worker_rejected IS NOT TRUE);
DELETE FROM verifications WHERE asked = 0 AND subject IN (SELECT subject FROM verifications WHERE asked);
DELETE FROM facts WHERE name = 'plan';
"""
