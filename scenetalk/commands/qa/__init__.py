"""`scenetalk qa`."""
