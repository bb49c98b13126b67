"""A server on the official Python SDK. With a port it speaks Streamable HTTP, and without one stdio."""

import asyncio
import os
import sys

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("adder")


@server.tool(name="math.add")
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def header(name: str, context: Context) -> str:
    return str((context.headers or {}).get(name))


@server.tool()
async def hang() -> str:
    await asyncio.Event().wait()
    return "never"


@server.tool()
def crash() -> str:
    print("the disk is on fire", file=sys.stderr, flush=True)
    os._exit(1)


@server.resource("note://{name}")
def note(name: str) -> str:
    return f"a note on {name}"


@server.prompt()
def review(code: str) -> str:
    return f"Review {code}"


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
