"""The chat recordings of Gemini CLI."""
