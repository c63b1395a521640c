"""Descriptions of objects: making them, and resolving them against the common ground."""
