"""What no route accepts in a line, whatever the line means."""
