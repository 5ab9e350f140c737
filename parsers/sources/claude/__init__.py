"""The JSONL transcripts of Claude Code, Claude Desktop and Cowork."""
