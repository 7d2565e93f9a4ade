import pytest

from benchmarks.groebner import CHECK_PRIME, Fingerprints


@pytest.mark.parametrize(
    ("prime", "theirs", "same"),
    [
        (CHECK_PRIME, "[y^2-3, \n2*x*y-y+2]:\n", True),
        (7, "[1*x^1*y^1+3*y^1+1,\n1*y^2+4]:\n", True),
        (CHECK_PRIME, "[y^2-3,\n2*x*y-y+3]:\n", False),
        (CHECK_PRIME, "[y^2-3,\n2*x*y-x+2]:\n", False),
        (CHECK_PRIME, "[y^2-3]:\n", False),
    ],
)
def test_bases_agree_up_to_scaling_and_spelling_only(prime, theirs, same):
    assert Fingerprints(prime)(["y^2 - 3", "x*y - 1/2*y + 1"], theirs) == same
