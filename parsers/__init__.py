"""Turns history files and databases into sessions. Knows no store and no MCP."""
