"""The command `apilens-mcp`, which uvx and pipx look for because it is the package's name. It starts `apilens`."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> int:
    scripts = Path(sys.argv[0]).resolve().parent
    if sys.platform == "win32":
        # Windows cannot replace a process. Its console tells the child of Ctrl+C.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return subprocess.call([scripts / "apilens.exe", *sys.argv[1:]])
    os.execv(scripts / "apilens", ["apilens", *sys.argv[1:]])
