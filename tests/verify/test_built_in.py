"""The supplement's claims."""

import re

import pytest

from verify import built_in_claims

CLAIMS = built_in_claims()

# The independent review words its verdicts freely; these phrases show which of ours each one allows.
PHRASES = {
    "holds": r"\bholds?\b",
    "misprint": r"misprint",
    "false": r"\bfalse\b|not literally|do not|only off",
    "not checkable": r"not check",
}


@pytest.mark.parametrize("claim", [each for each in CLAIMS if each.compute], ids=lambda claim: claim.id)
def test_the_computed_value_is_the_expected_one(claim):
    result = claim.run()
    assert result.passed, result


def test_every_claim_has_a_chapter_a_place_and_a_statement():
    incomplete = [each.id for each in CLAIMS if not (each.chapter and each.where and each.statement)]
    assert CLAIMS and not incomplete


def test_every_row_of_the_independent_review_is_covered_with_its_verdict(published_data):
    lines = (published_data.parent / "CLAIMS.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in lines if line.startswith("| ")]
    reviewed = {row[0]: row[3] for row in rows if row[0] != "id"}
    ours = {each.id: each.verdict for each in CLAIMS}
    assert [id for id in reviewed if id not in ours] == []
    differences = {
        id: (ours[id], wording)
        for id, wording in reviewed.items()
        if not re.search(PHRASES[ours[id]], wording)
    }
    assert differences == {}
