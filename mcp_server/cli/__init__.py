"""The `chat-history-mcp` command. Each command imports what it needs when it runs."""
