"""Adds this server to the programs that use it, and takes it out again."""
