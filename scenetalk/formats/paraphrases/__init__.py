"""A corpus's paraphrase tasks as files, and their results read back."""
