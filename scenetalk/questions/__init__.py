"""Span questions that follow from a dialog's labels. docs/questions.md lists them."""
