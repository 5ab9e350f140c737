"""What Claude Desktop runs from the bundle."""

from mcp_server.cli.main import main

if __name__ == "__main__":
    main()
