"""The store, the Whoosh index, ingest and search. Knows no format and no MCP."""
