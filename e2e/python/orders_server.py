"""An MCP server with one tool. The arguments are the tool's description and its result."""

import sys

from mcp.server import MCPServer


def lookup(order: str) -> str:
    return sys.argv[2]


if __name__ == "__main__":
    server = MCPServer("orders")
    server.add_tool(lookup, description=sys.argv[1])
    server.run()
