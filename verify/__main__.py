"""The command line: `python -m verify [chapter | claim | file.py ...]`."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TextIO

from algebra import InputError
from verify import report
from verify.collection import select
from verify.errata import ERRONEOUS, errata_page
from verify.runner import DEFAULT_SECONDS, ERROR, Claim, Result

INTERRUPTED = 130  # the shell's status for Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.seconds is not None and not options.seconds > 0:
        parser.error(f"--seconds must be positive, not {options.seconds:g}")
    if options.errata and (options.claims or options.list or options.json):
        parser.error("--errata covers all built-in claims, and takes only --seconds beside it")
    if options.errata and (options.errata.suffix != ".md" or not options.errata.parent.is_dir()):
        parser.error(f"--errata needs a .md file in an existing folder, not {options.errata}")
    out = sys.stdout
    with redirect_stdout(sys.stderr):  # what a claim prints must not end up inside the JSON
        try:
            chosen = claims = select(options.claims)
        except InputError as error:
            parser.error(str(error))
        if options.list:
            listing = [claim.as_json() for claim in claims]
            print(json.dumps(listing, indent=2) if options.json else report.listing(claims), file=out)
            return int(any(claim.verdict == ERROR for claim in claims))
        if options.errata:
            claims = [claim for claim in claims if claim.verdict in (*ERRONEOUS, ERROR)]
        built_in = not any(word.endswith(".py") for word in options.claims)
        results = _run(claims, options.seconds, None if options.json else out, built_in)
    print(json.dumps([r.as_json() for r in results], indent=2) if options.json else report.summary(results))
    if len(results) < len(claims):
        print(f"Interrupted after {len(results)} of {len(claims)} claims.", file=sys.stderr)
        return INTERRUPTED
    if not all(result.passed for result in results):
        return 1
    if options.errata:
        options.errata.write_text(errata_page(results, chosen), encoding="utf-8")
        print(f"Wrote {options.errata}.")
    return 0


def _run(claims: Sequence[Claim], seconds: float | None, out: TextIO | None, built_in: bool) -> list[Result]:
    """Run claims until the end or Ctrl-C, reporting each to `out` as it goes."""
    results: list[Result] = []
    colour = out is not None and out.isatty() and not os.environ.get("NO_COLOR")

    def say(text: str) -> None:
        if out is not None:
            print(text, file=out, flush=True)

    try:
        for claim in claims:
            if claim.chapter is not None and (not results or results[-1].claim.chapter != claim.chapter):
                say(report.heading(claim.chapter, built_in))
            say(report.opening(claim))
            results.append(claim.run(seconds))
            say(report.closing(results[-1], colour))
    except KeyboardInterrupt:
        say("")
    return results


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m verify",
        description="Recompute printed claims: the supplement's, or those in your own files.",
        epilog="The exit status is 0 only when every computed value is the expected one.",
    )
    parser.add_argument(
        "claims", nargs="*", metavar="chapter | claim | file.py", help="default: all built in"
    )
    parser.add_argument("--list", action="store_true", help="list the claims without running them")
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of the report")
    parser.add_argument(
        "--seconds", type=float, help=f"time limit for each claim (default: its own, or {DEFAULT_SECONDS:g})"
    )
    parser.add_argument(
        "--errata",
        nargs="?",
        type=Path,
        const=Path("docs/errata.md"),
        metavar="FILE",
        help="check the misprints and false claims, and write them to FILE (default: %(const)s)",
    )
    return parser


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BrokenPipeError:  # the reader, such as `head`, has left
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
