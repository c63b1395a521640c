"""`scenetalk paraphrase`."""
