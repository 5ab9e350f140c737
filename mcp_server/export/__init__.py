"""Whole sessions as a file: Markdown to read, JSON to import again, HTML to pass on."""
