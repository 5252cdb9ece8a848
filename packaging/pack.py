"""Makes the npm packages, the wheel, the MCP bundle and server.json from a binary that is already built.

Each is laid out in a temporary folder and packed by its ecosystem's own tool: npm, wheel and mcpb.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CARGO = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))

# `apilens` is someone else's name on both npm and PyPI.
NAME = "apilens-mcp"
VERSION: str = CARGO["workspace"]["package"]["version"]
LICENSE: str = CARGO["workspace"]["package"]["license"]
DESCRIPTION: str = CARGO["package"]["description"]
KEYWORDS: list[str] = CARGO["package"]["keywords"]
LICENSE_FILES = [ROOT / "LICENSE-APACHE", ROOT / "LICENSE-MIT"]

# GitHub Actions sets this. The MCP registry names a server after its owner, and asks each package to confirm the name.
REPOSITORY = os.environ.get("GITHUB_REPOSITORY", "OWNER/apilens")
SERVER_NAME = f"io.github.{REPOSITORY.split('/')[0]}/apilens"
REPOSITORY_URL = f"https://github.com/{REPOSITORY}"


@dataclass(frozen=True)
class Platform:
    """A system and a processor as Node names them, and as a wheel's tag does."""

    os: str
    cpu: str
    wheel: str

    @property
    def name(self) -> str:
        return f"{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "apilens.exe" if self.os == "win32" else "apilens"


# The macOS tags agree with MACOSX_DEPLOYMENT_TARGET in .github/workflows/release.yml.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_11_0_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
}


def tool(name: str, *arguments: str | Path) -> None:
    """`which` finds the .cmd files that npm's programs are on Windows."""
    subprocess.run([shutil.which(name) or name, *arguments], check=True, stdout=subprocess.DEVNULL)


def lay_out(folder: Path, files: dict[str, Path | str | dict[str, Any]]) -> Path:
    """A path is copied, a text is written, and a dictionary is written as JSON."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copy(content, path)
        else:
            text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
            path.write_text(text, encoding="utf-8", newline="\n")
    return folder


def licenses(folder: str = "") -> dict[str, Path]:
    return {folder + path.name: path for path in LICENSE_FILES}


def template(file: str, **fields: object) -> dict[str, Any]:
    return {**json.loads((HERE / file).read_text(encoding="utf-8")), "version": VERSION, **fields}


def npm_packages(binary: Path, platform: Platform, scratch: Path, out: Path) -> None:
    shared = {
        "version": VERSION,
        "license": LICENSE,
        "repository": {"type": "git", "url": f"git+{REPOSITORY_URL}.git"},
    }
    own = {
        "name": f"{NAME}-{platform.name}",
        "description": f"The binary of {NAME} for {platform.name}",
        **shared,
        "os": [platform.os],
        "cpu": [platform.cpu],
        **({"libc": ["glibc"]} if platform.os == "linux" else {}),
        # Yarn would otherwise keep the binary in a zip file, from which it cannot run.
        "preferUnplugged": True,
    }
    launcher = {
        "name": NAME,
        "description": DESCRIPTION,
        **shared,
        "keywords": KEYWORDS,
        "mcpName": SERVER_NAME,
        "bin": {"apilens": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"{NAME}-{each.name}": VERSION for each in PLATFORMS.values()},
    }
    texts = {"launcher.js": HERE / "npm/launcher.js", "README.md": HERE / "README.md"}
    for folder in [
        lay_out(scratch / "binary", {"package.json": own, platform.program: binary, **licenses()}),
        lay_out(scratch / "launcher", {"package.json": launcher, **texts, **licenses()}),
    ]:
        tool("npm", "pack", folder, "--pack-destination", out, "--loglevel=error")


def wheel(binary: Path, platform: Platform, scratch: Path, out: Path) -> None:
    module = NAME.replace("-", "_")
    glibc = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary.read_bytes())), default=0)
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION}",
        f"Summary: {DESCRIPTION}",
        f"Keywords: {','.join(KEYWORDS)}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {path.name}" for path in LICENSE_FILES),
        f"Project-URL: Source, {REPOSITORY_URL}",
        "Requires-Python: >=3.8",
        "Description-Content-Type: text/markdown",
        "",
        (HERE / "README.md").read_text(encoding="utf-8"),
        f"<!-- mcp-name: {SERVER_NAME} -->\n",
    ]
    tag = "py3-none-" + platform.wheel.format(glibc=glibc)
    info = f"{module}-{VERSION}.dist-info"
    lay_out(
        scratch,
        {
            f"{module}.py": HERE / f"wheel/{module}.py",
            f"{module}-{VERSION}.data/scripts/{platform.program}": binary,
            f"{info}/METADATA": "\n".join(metadata),
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: apilens\nRoot-Is-Purelib: false\nTag: {tag}\n",
            f"{info}/entry_points.txt": f"[console_scripts]\n{NAME} = {module}:main\n",
            **licenses(f"{info}/licenses/"),
        },
    )
    tool("wheel", "pack", scratch, "--dest-dir", out)


def bundle(binary: Path, platform: Platform, scratch: Path, out: Path) -> None:
    manifest = template("manifest.json", license=LICENSE, compatibility={"platforms": [platform.os]})
    manifest["server"]["entry_point"] = platform.program
    manifest["server"]["mcp_config"]["command"] = "${__dirname}/" + platform.program
    lay_out(scratch, {"manifest.json": manifest, platform.program: binary, **licenses()})
    # This also checks the manifest against its schema.
    tool("mcpb", "pack", scratch, out / f"apilens-{VERSION}-{platform.name}.mcpb")


def registry_entry(out: Path) -> None:
    server = template("server.json", name=SERVER_NAME, repository={"url": REPOSITORY_URL, "source": "github"})
    for package in server["packages"]:
        package["version"] = VERSION
    lay_out(out, {"server.json": server})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("target", choices=PLATFORMS, help="the target that the binary was built for")
    parser.add_argument("out", type=Path, help="the folder for the packages")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    for make in [npm_packages, wheel, bundle]:
        with tempfile.TemporaryDirectory() as scratch:
            make(given.binary, PLATFORMS[given.target], Path(scratch), given.out.resolve())
    registry_entry(given.out)


if __name__ == "__main__":
    main()
