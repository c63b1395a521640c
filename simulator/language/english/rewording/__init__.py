"""Holding a rewording in free English against the labels of its original."""
