"""The rollout files of OpenAI Codex: the CLI, the editor extension and the desktop app."""
