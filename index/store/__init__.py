"""The user's data: sessions and their messages, in SQLite."""
