"""Shapes that several formats share, each read in one place."""
