"""From a query's text to ranked sessions with snippets."""
