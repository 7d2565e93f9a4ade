"""Printed statements as runnable checks: those of the supplement, and your own.

Run `python -m verify --help` for the command line.
"""

from verify.collection import built_in_claims, load_claims
from verify.definition import claim, not_checkable
from verify.runner import Claim, Result

__all__ = ["Claim", "Result", "built_in_claims", "claim", "load_claims", "not_checkable"]
