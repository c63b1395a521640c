"""From English words to meaning."""
