"""Measures speed, memory and endurance. docs/performance.md has the method and the figures."""
