"""Small stories that need more than one call, or a stub that thinks. Each is a function in scenario_groups/GROUP.py."""

import inspect
import runpy
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from common import parser
from lab import Lab


def main() -> None:
    options = parser(__doc__)
    options.add_argument("groups", nargs="+", metavar="GROUP", help="a group's name, or a file of scenarios")
    options.add_argument("--only", default="", help="scenarios whose names hold this")
    args = options.parse_args()

    passed = failed = 0
    for group in args.groups:
        file = Path(group) if group.endswith(".py") else Path(__file__).with_name("scenario_groups") / f"{group}.py"
        for name, scenario in runpy.run_path(str(file)).items():
            if not (name.startswith("check_") and inspect.isfunction(scenario) and args.only in name):
                continue
            with ExitStack() as cleanup:
                try:
                    scenario(Lab(args.binary, Path(cleanup.enter_context(tempfile.TemporaryDirectory())), cleanup))
                    passed += 1
                except (Exception, SystemExit) as error:  # noqa: BLE001 (one scenario's fault must not stop the rest)
                    failed += 1
                    kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
                    print(f"FAIL {file.stem}.{name[6:]}: {kind}{' '.join(str(error).split())[:300]}", flush=True)
    print(f"{passed} passed, {failed} failed")
    sys.exit(1 if failed or not passed else 0)


if __name__ == "__main__":
    main()
