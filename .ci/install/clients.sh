# shellcheck shell=bash
# The official MCP clients.
export APILENS_TEST_CLIENTS=$TOOLS/clients
if [ ! -e "$APILENS_TEST_CLIENTS/done" ]; then
  npm install --prefix "$APILENS_TEST_CLIENTS" --no-package-lock --no-audit --no-fund --loglevel=error \
    @modelcontextprotocol/client@2.6.0
  python3 -m venv "$APILENS_TEST_CLIENTS/python"
  "$APILENS_TEST_CLIENTS/python/bin/pip" install --quiet --disable-pip-version-check mcp==2.4.1
  touch "$APILENS_TEST_CLIENTS/done"
fi
