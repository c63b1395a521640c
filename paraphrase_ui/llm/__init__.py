"""Having a language model reword dialogs. The caller brings the model, as a `Model`."""

from paraphrase_ui.llm.model import Message, Model, Reply
from paraphrase_ui.llm.rewording import Job, Limits, Rewording

__all__ = ["Job", "Limits", "Message", "Model", "Reply", "Rewording"]
