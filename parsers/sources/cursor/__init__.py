"""Cursor: the editor's database, and the transcripts that the editor and the CLI write."""
