"""The question task: one worker asks about a dialog, and another answers blind."""
