# shellcheck shell=bash
# What the ignored tests of the reports need: the model vendors' Python SDKs, and Redis.
export APILENS_SDK_PYTHON="$TOOLS/reports/venv/bin/python"

if ! command -v redis-server >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends redis-server
fi
if [ ! -x "$TOOLS/reports/venv/bin/ruff" ]; then
  python3 -m venv "$TOOLS/reports/venv"
  "$APILENS_SDK_PYTHON" -m pip install --quiet --disable-pip-version-check \
    anthropic==2.25.0 google-genai==3.12.0 jsonschema==4.26.0 openai==3.77.0 pydantic==2.14.4 ruff==0.17.8
fi
