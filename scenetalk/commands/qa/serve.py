"""scenetalk qa serve"""

from paraphrase_ui.study import QUESTIONS
from scenetalk.commands.study.serve import serve_command

command = serve_command(
    QUESTIONS, "Run the site on which people ask questions about the dialogs of CORPUS, and others answer."
)
