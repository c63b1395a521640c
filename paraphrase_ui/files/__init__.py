"""Paraphrase tasks as files for spreadsheets and crowd platforms, and their results read back."""

from paraphrase_ui.files.cards import task_cards
from paraphrase_ui.files.corrections import Imported, store_versions, withdraw
from paraphrase_ui.files.intake import Draft, Rejection, judge
from paraphrase_ui.files.names import line_name, parse_line_name, parse_task_name
from paraphrase_ui.files.pictures import blank_scene, marked_picture
from paraphrase_ui.files.results import Answer, Unreadable, read_results
from paraphrase_ui.files.writers import Deck, fixed_file, label_studio_tasks, sheet, turkle_batch
