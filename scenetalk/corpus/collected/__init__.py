"""What people and models add to a corpus: where it is kept, its studies, and reading it in their words."""
