# shellcheck shell=bash
"$APILENS_MODEL_TOOLS/bin/ruff" check --no-cache --line-length 120 bench/embed.py
"$APILENS_MODEL_TOOLS/bin/ruff" format --no-cache --line-length 120 --check bench/embed.py
"$APILENS_MODEL_TOOLS/bin/mypy" --strict --cache-dir "$APILENS_MODEL_TOOLS/cache" bench/embed.py
