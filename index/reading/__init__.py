"""Lists sessions and reads them in pages."""
