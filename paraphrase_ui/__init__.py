"""From dialogs to tasks for people or a model, and back to checked paraphrases.

Others import from here and from the top of `checker`, `files`, `llm`, `questions`, `site`, `storage` and `study`.
"""

from paraphrase_ui.tasks import Task, dialog_key, make_task
