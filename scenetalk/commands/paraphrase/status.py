"""scenetalk paraphrase status"""

from paraphrase_ui.study import REWORDING
from scenetalk.commands.study.status import status_command

command = status_command(REWORDING, "Show the progress, times and agreement of the study on CORPUS, and whom to pay.")
