"""From settings to a recipe: all that is decided and checked before a file is written."""
