"""Aider: the Markdown log that it appends to in each project."""
