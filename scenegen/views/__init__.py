"""Cameras, the masks that they see, and the labels that follow from a mask."""
