"""Having one language model reword dialogs, and another read them back. The caller brings each, as a `Model`."""

from paraphrase_ui.llm.estimate import Estimate, estimate_of
from paraphrase_ui.llm.exchange import Job
from paraphrase_ui.llm.ledger import readable_ledger
from paraphrase_ui.llm.model import Message, Model, Models, Reply
from paraphrase_ui.llm.rewording import Limits, Rewording

__all__ = [
    "Estimate",
    "Job",
    "Limits",
    "Message",
    "Model",
    "Models",
    "Reply",
    "Rewording",
    "estimate_of",
    "readable_ledger",
]
