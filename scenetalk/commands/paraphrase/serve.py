"""scenetalk paraphrase serve"""

from paraphrase_ui.study import REWORDING
from scenetalk.commands.study.serve import serve_command

command = serve_command(
    REWORDING, "Run the site on which people reword the dialogs of CORPUS and verify each other's work."
)
