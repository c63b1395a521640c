"""A seed store: its file, its room and lights, its fixtures and the places that they offer."""
