"""The report as text."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence

from verify.book import CHAPTERS
from verify.definition import EVIDENCE, VERDICTS
from verify.runner import ERROR, MISMATCH, NOT_CHECKABLE, OUT_OF_TIME, Claim, Result

WIDEST = 110
INDENT = "    "
COLOURS = {"holds": 32, "misprint": 33, "false": 35, NOT_CHECKABLE: 2}  # ANSI codes
FAILURE_COLOUR = 31


def heading(chapter: int | str, built_in: bool) -> str:
    """Return the title of a chapter, underlined."""
    title = f"Chapter {chapter}" if isinstance(chapter, int) else str(chapter)
    if built_in:
        title += f": {CHAPTERS[chapter][0]}"
    return f"{title}\n{'=' * len(title)}\n"


def opening(claim: Claim) -> str:
    """Return what is shown before a claim runs: its id, its place and the statement."""
    return claim.id + (f"  [{claim.where}]" if claim.where else "") + "\n" + _wrapped("", claim.statement)


def closing(result: Result, colour: bool = False) -> str:
    """Return what is shown once a claim has run: the values and the verdict."""
    verdict = result.verdict if result.passed else result.verdict.upper()
    if colour:
        verdict = f"\x1b[{COLOURS.get(result.verdict, FAILURE_COLOUR)}m{verdict}\x1b[0m"
    if result.passed and result.claim.evidence:
        verdict += f" ({EVIDENCE[result.claim.evidence]})"
    if result.seconds >= 1:
        verdict += f", {result.seconds:.1f} s"
    lines = [_wrapped(f"{label:<10}", text) for label, text in result.details().items()]
    return "\n".join([*lines, f"{INDENT}{'verdict':<10}{verdict}\n"])


def summary(results: Sequence[Result]) -> str:
    """Return the tally of verdicts, and the claims that did not pass."""
    counts = Counter(result.verdict for result in results)
    order = (*VERDICTS, NOT_CHECKABLE, MISMATCH, ERROR, OUT_OF_TIME)
    tally = ", ".join(f"{verdict} {counts[verdict]}" for verdict in order if counts[verdict])
    seconds = sum(result.seconds for result in results)
    failed = [result.claim.id for result in results if not result.passed]
    return f"{len(results)} claim{'s' * (len(results) != 1)} in {seconds:.1f} s: {tally or 'none run'}.\n" + (
        f"FAILED: {', '.join(failed)}" if failed else "Every computed value is the expected one."
    )


def listing(claims: Sequence[Claim]) -> str:
    """Return one line for each claim: chapter, id, declared verdict and statement."""
    rows = [("" if c.chapter is None else str(c.chapter), c.id, c.verdict, c.statement) for c in claims]
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(3)]
    return "\n".join("  ".join(map(str.ljust, row, [*widths, 0])) for row in rows)


def _wrapped(label: str, text: str) -> str:
    width = max(40, min(WIDEST, shutil.get_terminal_size((WIDEST, 0)).columns - 1))
    return textwrap.fill(
        text,
        width,
        initial_indent=INDENT + label,
        subsequent_indent=INDENT + " " * len(label),
        break_on_hyphens=False,
        break_long_words=False,
    )
