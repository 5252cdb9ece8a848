# shellcheck shell=bash
# What the linters of bench/embed.py need. No test needs a model.
export APILENS_MODEL_TOOLS="$TOOLS/models/python"
[ -x "$APILENS_MODEL_TOOLS/bin/mypy" ] || {
  python3 -m venv "$APILENS_MODEL_TOOLS"
  "$APILENS_MODEL_TOOLS/bin/pip" install --quiet --disable-pip-version-check \
    --requirement bench/embed-requirements.txt mypy==2.5.0 ruff==0.17.8
}
