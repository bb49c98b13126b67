"""Asks `purlin mcp serve` for a symbol's impact with the official SDK. Takes the program and a mode."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(program: str, mode: str) -> None:
    server = StdioServerParameters(command=program, args=["mcp", "serve"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        print(client.protocol_version, [tool.name for tool in (await client.list_tools()).tools])
        print((await client.call_tool("change_impact", {"symbol": "area"})).content)


asyncio.run(main(*sys.argv[1:]))
