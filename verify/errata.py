"""The supplement's errata, as a Markdown page made from the results of its claims."""

import re
from collections.abc import Sequence
from itertools import groupby

from verify.book import CHAPTERS, CITATION
from verify.definition import EVIDENCE
from verify.runner import Claim, Result

ERRONEOUS = ("misprint", "false")

INTRODUCTION = f"""\
# Errata

Corrections to {CITATION}. The results, proofs and examples are their authors', who are named under each
chapter; most of what they state holds, as `python -m verify` shows.

A **misprint** has an evident repair. We worked from a scanned text, so the book itself may be right there.
A **false** statement has a counterexample. Where the supplement relies on a definition from the book's main
chapters, we reconstructed it from the supplement's proofs and code.

`python -m verify --errata` writes this page, and `python -m verify ID` recomputes one entry.
"""

REMARKS = """\
## Remarks on statements that hold

These give small slips, unstated hypotheses and the cases that were checked.

| Chapter | Place | Claim | Remark |
|---|---|---|---|
"""


def errata_page(results: Sequence[Result], claims: Sequence[Claim] = ()) -> str:
    """Return the page of the errors among `results`, followed by the notes on the `claims` that hold."""
    parts = [INTRODUCTION]
    errors = [result for result in results if result.verdict in ERRONEOUS]
    for chapter, group in groupby(errors, key=lambda result: result.claim.chapter):
        subject, authors = CHAPTERS[chapter]
        parts.append(f"## Chapter {chapter}: {subject}\n" + (f"\nBy {authors}.\n" if authors else ""))
        parts.extend(map(_entry, group))
    if remarked := [claim for claim in claims if claim.verdict == "holds" and claim.note]:
        rows = (f"| {c.chapter} | {_text(c.where)} | `{c.id}` | {_text(c.note)} |\n" for c in remarked)
        parts.append(REMARKS + "".join(rows))
    return "\n".join(parts)


def _entry(result: Result) -> str:
    claim = result.claim
    lines = [f"### {_text(claim.where)}: {claim.verdict} (`{claim.id}`)", "", _text(claim.statement), ""]
    lines += [f"- {label.capitalize()}: {_text(text)}" for label, text in result.details().items()]
    return "\n".join([*lines, f"- Evidence: {EVIDENCE[str(claim.evidence)]}", ""])


def _text(text: str) -> str:
    """Escape the characters that Markdown would read as markup."""
    return re.sub(r"[\\`*_$~|]|<(?=[A-Za-z/!?])|\](?=[(\[])", r"\\\g<0>", text)
