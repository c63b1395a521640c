"""Running a model on the static tasks: its questions, its replies and their scores. See docs/evaluate.md."""
