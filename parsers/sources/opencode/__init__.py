"""OpenCode: its databases, and the JSON files that came before them."""
