"""From meaning to English words."""
