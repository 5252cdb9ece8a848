"""The official Python client: client.py modern|legacy COMMAND..."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters, stdio_client, types


async def accept(_context, _request):
    return types.ElicitResult(action="accept", content={})


async def main(generation, command, *arguments):
    server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    options = {"mode": "legacy"} if generation == "legacy" else {}
    async with Client(stdio_client(server), elicitation_callback=accept, **options) as client:
        listed = await client.list_tools()
        result = await client.call_tool("orders_create", {"sku": "a"})
        print(json.dumps([client.protocol_version, len(listed.tools), result.content[0].text]))


asyncio.run(main(*sys.argv[1:]))
