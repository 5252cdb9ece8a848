"""Runs the examples in docs/, a page at a time, each page in a new folder that holds shop.yaml and tasks.yaml.

A `sh` block is run by bash, and must succeed. A `text` block right after it is what it prints, where … stands for
anything. A block whose first line is a comment with a file's name, as in `# apis.toml`, is written to that file.
`apilens serve`, `apilens mock` and a line that ends in `&` go on in the background, once they listen on a port.

    <!-- not run: WHY -->      before a block that needs a browser, a model or a public host; cargo test parses it
    <!-- fails -->             before a block that shows an error
    <!-- setup: COMMAND -->    a step that the reader does not need; $CHECKOUT is this repository
"""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from common import BENCH, Verdict, parser

CHECKOUT = Path(__file__).resolve().parents[2]
PIECE = re.compile(
    r"^<!-- setup: (?P<setup>.*?) -->$"
    r"|^(?:<!-- (?P<mark>not run:[^\n]*|fails) -->\n+)?```(?P<language>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```$)?",
    re.DOTALL | re.MULTILINE,
)
FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")
SERVER = re.compile(r"^((?:\w+=\S+ )*apilens (?:serve|mock) [^#\n]*|.*[^&](?= &$))(?: &|#.*)?$", re.MULTILINE)
# A server is ready when its process owns a listening socket. A later one takes the place of the last that apilens ran.
PRELUDE = """
set -eo pipefail
listens() {
  for pid in $1 $(pgrep -P "$1"); do
    for socket in $(readlink /proc/"$pid"/fd/* | tr -dc '0-9\\n'); do
      awk -v inode="$socket" '$4 == "0A" && $10 == inode { found = 1 } END { exit !found }' /proc/net/tcp* && return
    done
  done
  return 1
}
background() {
  if [[ $1 == *"apilens serve"* && -n ${serving:-} ]]; then kill "$serving"; wait "$serving" || true; fi
  eval "exec env $1" >>server.log 2>&1 &
  if [[ $1 == *"apilens serve"* ]]; then serving=$!; fi
  until listens $! 2>/dev/null; do kill -0 $! || { cat server.log; return 1; }; sleep 0.1; done
}
"""


@dataclass
class Step:
    code: str
    fails: bool = False
    output: str | None = None


def steps(page: str) -> Iterator[Step]:
    for piece in PIECE.finditer(page):
        if piece["setup"]:
            yield Step(piece["setup"])
        elif (piece["mark"] or "").startswith("not run"):
            continue
        elif piece["language"] == "sh":
            yield Step(piece["code"], piece["mark"] == "fails", piece["output"])
        elif name := FILE_NAME.match(piece["code"]):
            yield Step(f"mkdir -p $(dirname {name[1]}); printf %s {shlex.quote(piece['code'])} >{name[1]}")


def exchange(readme: str) -> Iterator[Step]:
    """The commands and output of a README's `console` block. `.ci/readme` runs its other commands."""
    for block in re.findall(r"^```console\n(.*?)^```$", readme, re.DOTALL | re.MULTILINE):
        for turn in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, output = turn.partition("\n")
            yield Step(f"{command}\n", output=output)


def script(todo: list[Step], outputs: Path) -> str:
    def line(number: int, step: Step) -> str:
        code = SERVER.sub(lambda server: f"background {shlex.quote(server[1])}", step.code.replace("\\\n", " "))
        code = f"if (\n{code}\n); then false; fi" if step.fails else f"{{\n{code}\n}}"
        return f"{code} >{outputs}/{number} 2>&1\n"

    return PRELUDE + "".join(line(number, step) for number, step in enumerate(todo))


def shows(wanted: str, printed: str) -> bool:
    def plain(text: str) -> str:
        return " ".join(re.sub(r"\br_[0-9a-z]{13}\b", "r_", text).split())

    return bool(re.fullmatch(".*".join(re.escape(part.strip()) for part in plain(wanted).split("…")), plain(printed)))


def fault(binary: str, todo: list[Step], home: Path, proxy: str) -> str | None:
    work, outputs, programs = (home / name for name in ("work", "outputs", "bin"))
    shutil.copytree(CHECKOUT / "sample", work)
    outputs.mkdir()
    programs.mkdir()
    (programs / "apilens").symlink_to(binary)
    env = {
        "PATH": f"{programs}:{BENCH}/apps/bin:{BENCH}/kube/bin:{os.environ['PATH']}",
        "HOME": str(home),
        "TMPDIR": str(home),
        "PYTHONDONTWRITEBYTECODE": "1",
        "CHECKOUT": str(CHECKOUT),
        "APILENS_BENCH": str(BENCH),
        "APILENS_KEYCHAIN": "off",
        "LANG": "C.UTF-8",
        **dict.fromkeys(("http_proxy", "https_proxy"), proxy),
        "no_proxy": "127.0.0.1,localhost",
    }
    shell = subprocess.Popen(
        ["bash", "-c", script(todo, outputs)], cwd=work, env=env, stdin=subprocess.DEVNULL, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        shell.wait(300)
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGKILL)
    printed = [(outputs / str(number)).read_text(errors="replace") for number in range(len(os.listdir(outputs)))]
    if shell.wait() != 0:
        return f"{todo[len(printed) - 1].code}failed with:\n{printed[-1] if printed else ''}"
    wrong = (
        f"{step.code}printed:\n{text}"
        for step, text in zip(todo, printed, strict=True)
        if step.output is not None and not shows(step.output, text)
    )
    return "\n".join(wrong) or None


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", default="", help="pages whose paths hold this")
    args = options.parse_args()
    verdict = Verdict()
    for page in sorted([*CHECKOUT.glob("README*.md"), *(CHECKOUT / "docs").rglob("*.md")]):
        todo = list((exchange if page.parent == CHECKOUT else steps)(page.read_text()))
        if todo and args.only in str(page.relative_to(CHECKOUT)):
            # A proxy that never listens keeps an example that names a public host from reaching it.
            with tempfile.TemporaryDirectory() as home, socket.socket() as proxy:
                proxy.bind(("127.0.0.1", 0))
                found = fault(args.binary, todo, Path(home), f"http://127.0.0.1:{proxy.getsockname()[1]}")
            verdict.add(not found, f"{page.relative_to(CHECKOUT)} ({len(todo)})")
            if found:
                print(found[:3000])
    verdict.finish()


if __name__ == "__main__":
    main()
