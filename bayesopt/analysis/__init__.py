"""Answers about a study. Pure: no I/O, clock or global random state."""
