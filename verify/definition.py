"""Declaring claims.

A declaration records its claim in the declaring module, beside a test function that pytest collects, so
a file of claims needs no plugin and no list of its contents.
"""

import inspect
import numbers
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from algebra import InputError
from verify.runner import DEFAULT_SECONDS, NOT_CHECKABLE, Claim

F = TypeVar("F", bound=Callable[[], Any])

REGISTER = "__claims__"
VERDICTS = ("holds", "misprint", "false")
EVIDENCE = {"proved": "proved", "cases": "checked on cases", "numerical": "numerical"}
_AS_PRINTED: Any = object()


def claim(
    id: str,
    *,
    printed: Any,
    where: str = "",
    expected: Any = _AS_PRINTED,
    verdict: str = "holds",
    evidence: str = "cases",
    note: str = "",
    tolerance: float | None = None,
    seconds: float = DEFAULT_SECONDS,
    chapter: int | str | None = None,
) -> Callable[[F], F]:
    """Declare that the decorated function recomputes a printed value; its docstring is the statement.

    Parameters
    ----------
    id : a short name without spaces, used on the command line.
    printed : the value in the text.
    where : the place in the text.
    expected : the right value, when it is not the printed one. The claim passes if the function returns it.
    verdict : "holds", "misprint" (an evident repair exists) or "false".
    evidence : "proved", "cases" (checked on the cases that the statement or note names) or "numerical".
    note : a remark for the report, such as the repair or the counterexample.
    tolerance : the absolute difference allowed between numbers.
    seconds : the time limit.
    chapter : the heading to report under; by default the module's `CHAPTER`.

    Examples
    --------
    >>> @claim("bell-4", where="Table 1", printed=14, expected=15, verdict="misprint", evidence="proved")
    ... def partitions_of_four():
    ...     '''A set of four elements has 14 partitions.'''
    ...     return 1 + 7 + 6 + 1
    """
    namespace = sys._getframe(1).f_globals
    _check_id(id)
    if verdict not in VERDICTS:
        raise InputError(f"claim {id}: the verdict must be one of {VERDICTS}, not {verdict!r}")
    if evidence not in EVIDENCE:
        raise InputError(f"claim {id}: the evidence must be one of {tuple(EVIDENCE)}, not {evidence!r}")
    if verdict != "holds" and expected is _AS_PRINTED:
        raise InputError(f"claim {id}: the verdict {verdict!r} needs the right value, as expected=")
    for name, value in (("tolerance", 0 if tolerance is None else tolerance), ("seconds", seconds)):
        if not (isinstance(value, numbers.Real) and value >= 0):
            raise InputError(f"claim {id}: {name} must be a non-negative number, not {value!r}")

    def declare(function: F) -> F:
        statement = (inspect.getdoc(function) or function.__name__.replace("_", " ")).split("\n\n")[0]
        declared = Claim(
            id=id,
            statement=" ".join(statement.split()),
            verdict=verdict,
            where=where,
            chapter=namespace.get("CHAPTER") if chapter is None else chapter,
            printed=printed,
            expected=printed if expected is _AS_PRINTED else expected,
            evidence=evidence,
            note=note,
            tolerance=tolerance,
            seconds=seconds,
            compute=function,
            file=namespace.get("__file__", ""),
        )
        _record(declared, namespace)
        return function

    return declare


def not_checkable(
    id: str, *, statement: str, reason: str, where: str = "", chapter: int | str | None = None
) -> None:
    """Declare a statement that no computation settles, so that the report lists it with the reason."""
    namespace = sys._getframe(1).f_globals
    _check_id(id)
    chapter = namespace.get("CHAPTER") if chapter is None else chapter
    _record(Claim(id, statement, NOT_CHECKABLE, where, chapter, note=reason), namespace)


def _check_id(id: object) -> None:
    if not isinstance(id, str) or id.split() != [id]:
        raise InputError(f'a claim needs an id without spaces, as in @claim("dim-7", printed=7), not {id!r}')


def _record(declared: Claim, namespace: dict[str, Any]) -> None:
    def test() -> None:
        __tracebackhide__ = True
        if declared.compute is None:
            import pytest

            pytest.skip(f"{NOT_CHECKABLE}: {declared.note}")
        result = declared.run()
        if not result.passed:
            raise AssertionError(repr(result))

    namespace.setdefault(REGISTER, []).append(declared)
    name = f"test_{declared.id}"
    while name in namespace:
        name += "_"
    namespace[name] = test
