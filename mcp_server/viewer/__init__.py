"""Shows the history to a person: as pages on loopback, and as one HTML file."""
