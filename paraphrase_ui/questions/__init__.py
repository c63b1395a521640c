"""The question task: one worker asks about a dialog, and another answers blind."""

from paraphrase_ui.questions.pruning import QuestionFigures
from paraphrase_ui.questions.sets import QuestionSets
from paraphrase_ui.questions.work import QuestionWork
