# shellcheck shell=bash
"$TOOLS/reports/venv/bin/ruff" check --no-cache --line-length 120 tests/it/reports
"$TOOLS/reports/venv/bin/ruff" format --no-cache --line-length 120 --check tests/it/reports
