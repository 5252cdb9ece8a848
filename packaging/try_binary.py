"""Runs the demo, a filter, a script and an MCP call. The arguments are the command, such as `wine apilens.exe`."""

import sys

from trial import SCRIPT, SOURCE, new_user

apilens = sys.argv[1:]
with new_user() as user:
    assert "> search_operations" in user.run(*apilens, "demo")
    assert "42" in user.run(*apilens, "call", SOURCE, "listOrders", "--jq", "map(.total) | add")
    (user.home / "total.js").write_text(SCRIPT)
    assert "42" in user.run(*apilens, "run", SOURCE, "total.js")
    user.call_over_mcp([*apilens, "mcp", SOURCE])
print("The demo, a filter, a script and an MCP call work.")
