"""Cassandra's .pomdp format."""
