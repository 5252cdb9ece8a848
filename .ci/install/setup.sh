# shellcheck shell=bash
# What the ignored tests of logins, views and scripts need: Gitea.
export APILENS_GITEA="$TOOLS/setup/gitea/bin/gitea"
[ -x "$APILENS_GITEA" ] || micromamba create -y -q -p "$TOOLS/setup/gitea" -c conda-forge gitea=1.25.5
