"""GitHub Copilot: the chats of VS Code, and the sessions of the CLI."""
