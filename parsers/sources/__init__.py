"""Histories that other programs keep on this machine, found with no settings."""
