# shellcheck shell=bash
# What the ignored tests of `serve` and `publish` need: Redis, Chromium, and the outside checkers.
export APILENS_WEB_TOOLS="$TOOLS/web"
mkdir -p "$APILENS_WEB_TOOLS"

if ! hash chromium curl jq redis-server 2>/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium curl jq redis-server
fi
# The conformance suite does not run on Node 20.
[ -x "$APILENS_WEB_TOOLS/node/bin/node" ] ||
  micromamba create -y -q -p "$APILENS_WEB_TOOLS/node" -c conda-forge nodejs=24.16
[ -d "$APILENS_WEB_TOOLS/node_modules/puppeteer-core" ] ||
  PATH="$APILENS_WEB_TOOLS/node/bin:$PATH" npm install --prefix "$APILENS_WEB_TOOLS" --save-exact --no-package-lock \
    --ignore-scripts --no-audit --no-fund --loglevel=error \
    @modelcontextprotocol/conformance@0.2.0-alpha.12 @modelcontextprotocol/client@2.6.0 @drupal/linkset@1.0.3 \
    @biomejs/biome@2.6.12 typescript@5.9.3 puppeteer-core@24.43.1
[ -x "$APILENS_WEB_TOOLS/python/bin/agentskills" ] || {
  python3 -m venv "$APILENS_WEB_TOOLS/python"
  "$APILENS_WEB_TOOLS/python/bin/pip" install --quiet --disable-pip-version-check skills-ref==0.1.1 ruff==0.17.8 mypy==2.5.0
}
