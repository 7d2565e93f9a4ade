"""The errors that the library raises on purpose."""

__all__ = ["AlgstatError", "InputError", "LimitExceeded", "Undecided"]


class AlgstatError(Exception):
    """The root of every error below."""


class InputError(AlgstatError, ValueError):
    """The input is malformed, or outside what the operation is defined for."""


class LimitExceeded(AlgstatError):
    """Time or memory ran out, or the input is past a stated size limit."""


class Undecided(AlgstatError):
    """A proof was asked for, and no argument that the library knows applies."""
