"""A study with paid workers: its plan, who takes part, the work that they lease, and what they are owed."""

from paraphrase_ui.study.ledger import Ledger
from paraphrase_ui.study.materials import Material, Materials
from paraphrase_ui.study.payments import due_lists, issue_lists
from paraphrase_ui.study.plan import (
    MOST_DIALOGS,
    QUESTIONS,
    REWORDING,
    ROUND_NAMES,
    Job,
    Plan,
    Queued,
    Round,
    Rules,
    Terms,
    Time,
    draw_queue,
    money,
    price,
)
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.status import Status, study_status
from paraphrase_ui.study.work import Work
