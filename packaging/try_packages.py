"""Installs each package that pack.py has put in a folder, offline and outside the checkout, and calls an API with it."""

import json
import shutil
import sys
from pathlib import Path

from trial import SOURCE, Command, User, new_user

PACKAGES = Path(sys.argv[1]).resolve()
TARBALLS = sorted(PACKAGES.glob("*.tgz"))
[WHEEL] = PACKAGES.glob("*.whl")
[BUNDLE] = PACKAGES.glob("*.mcpb")
IS_WINDOWS = sys.platform == "win32"
USAGE_ERROR = 2


def works(user: User, apilens: Command) -> None:
    user.call_over_mcp([*apilens, "mcp", SOURCE])
    user.run(*apilens, "--meant-to-be-refused", status=USAGE_ERROR)


def entry_outlasts_the_cache(user: User, apilens: Command) -> None:
    user.run(*apilens, "install", SOURCE, "--client", "claude-code")
    shutil.rmtree(user.home / "cache")
    entry = json.loads((user.home / ".mcp.json").read_text(encoding="utf-8"))["mcpServers"]["shop"]
    user.call_over_mcp([entry["command"], *entry["args"]])


def npm(user: User) -> None:
    user.run("npm", "install", "--global", "--offline", "--ignore-scripts", "--prefix", user.home, *TARBALLS)
    works(user, [user.home / ("apilens.cmd" if IS_WINDOWS else "bin/apilens")])


def npx(user: User) -> None:
    packages = [f"--package={tarball}" for tarball in TARBALLS]
    entry_outlasts_the_cache(user, ["npx", "--yes", "--offline", *packages, "apilens"])


def pip(user: User) -> None:
    user.run(sys.executable, "-m", "venv", "--without-pip", "venv")
    scripts = user.home / "venv" / ("Scripts" if IS_WINDOWS else "bin")
    user.run(sys.executable, "-m", "pip", "--python", "venv", "install", "--no-index", WHEEL)
    for command in ["apilens", "apilens-mcp"]:
        works(user, [scripts / command])


def uvx(user: User) -> None:
    offline: Command = ["--no-index", "--find-links", PACKAGES, "--python", sys.executable]
    entry_outlasts_the_cache(user, ["uvx", *offline, "apilens-mcp"])


def bundle(user: User) -> None:
    """Fills the manifest in as a host does for a user who has given only what is required."""
    folder = user.home / "bundle"
    user.run("mcpb", "unpack", BUNDLE, folder)
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    chosen = {name: field.get("default") for name, field in manifest["user_config"].items()} | {"source": SOURCE}
    values = {f"user_config.{name}": value for name, value in chosen.items()} | {"__dirname": str(folder)}
    text = json.dumps(manifest["server"]["mcp_config"])
    for name, value in values.items():
        text = text.replace("${" + name + "}", json.dumps(value).strip('"'))
    server = json.loads(text)
    user.call_over_mcp([server["command"], *server["args"]], server["env"])


for way in [npm, npx, pip, uvx, bundle]:
    with new_user() as someone:
        way(someone)
    print(f"Installed with {way.__name__}, apilens answers.")
