# shellcheck shell=bash
# The pages' script and style sheet, the script that drives the outside clients, and the HTTP benchmark.
web_tools="$TOOLS/web"
PATH="$web_tools/node/bin:$PATH" "$web_tools/node_modules/.bin/biome" ci --colors=off --error-on-warnings \
  --indent-style=space --line-width=120 src/publish/site tests/it/web
PATH="$web_tools/node/bin:$PATH" "$web_tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict \
  --target es2023 --module es2022 src/publish/site/page.js
"$web_tools/python/bin/ruff" check --no-cache --line-length 120 bench/http_calls.py
"$web_tools/python/bin/ruff" format --no-cache --line-length 120 --check bench/http_calls.py
"$web_tools/python/bin/mypy" --strict --cache-dir /dev/null bench/http_calls.py
