"""Time the library beside whichever peers are installed, and check that the answers agree."""

import argparse
import importlib
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks.report import read_options, report


def subjects() -> list[str]:
    """Return the modules of this package that list cases."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return [file.stem for file in files if re.search(r"^CASES\b", file.read_text("utf-8"), re.MULTILINE)]


def main() -> int:
    known = subjects()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        metavar="subject or case",
        help=f"a subject ({', '.join(known)}), or part of a case's name, in which * stands for anything",
    )
    parser.add_argument("--slow", action="store_true", help="include the cases marked slow")
    parser.add_argument("--list", action="store_true", help="name the cases without running them")
    options = read_options(parser)
    patterns = [word for word in options.words if word not in known]
    cases = [
        case
        for subject in [word for word in options.words if word in known] or known
        for case in importlib.import_module(f"benchmarks.{subject}").CASES
        if (
            any(pattern in case.name or fnmatchcase(case.name, f"*{pattern}*") for pattern in patterns)
            if patterns
            else options.slow or options.list or not case.slow
        )
    ]
    if not cases:
        parser.error(f"no case matches {' or '.join(options.words)}; see --list")
    if options.list:
        print("\n".join(case.name + " (slow)" * case.slow for case in cases))
        return 0
    return 0 if report(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
