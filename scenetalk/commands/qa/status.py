"""scenetalk qa status"""

from paraphrase_ui.study import QUESTIONS
from scenetalk.commands.study.status import status_command

command = status_command(
    QUESTIONS, "Show the progress, agreement and pruning of the question study on CORPUS, and whom to pay."
)
