"""The Whoosh index: which messages hold a word, and where."""
