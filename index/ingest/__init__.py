"""Brings sessions into the store, and the index level with the store."""
