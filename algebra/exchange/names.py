"""Our variables' names in other systems, which reserve thousands of words and know only ASCII."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from algebra.errors import InputError

# Neither system gives these stems a meaning, with or without indices. Macaulay2 has pi, chi and zeta, and
# calls its outputs o1, o2 and so on.
_SAFE = re.compile(
    r"([A-Za-np-z]|alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|psi"
    r"|omega)([0-9]*)((?:_(?:0|[1-9][0-9]{0,8}))*)"
)


def singular_names(names: Sequence[str]) -> list[str]:
    """Return each name as Singular will have it."""
    return _completed(names, [name if _SAFE.fullmatch(name) else None for name in names])


def macaulay2_names(names: Sequence[str]) -> list[str]:
    """Return each name as Macaulay2 will have it: `p_1_11` is `p_(1,11)`, unless `p` is a variable too."""
    taken = set(names)

    def spelled(name: str) -> str | None:
        stem, *indices = name.split("_")
        if not _SAFE.fullmatch(name) or (indices and stem in taken):
            return None
        return name if len(indices) < 2 else f"{stem}_({','.join(indices)})"

    return _completed(names, list(map(spelled, names)))


def unused(stem: str, names: Iterable[str]) -> str:
    """Return `stem`, numbered if a variable has that name or is indexed on it."""
    taken = {name.partition("_")[0] for name in names}
    return next(name for k in count() if (name := f"{stem}{k or ''}") not in taken)


def _completed(names: Sequence[str], spelled: list[str | None]) -> list[str]:
    if not names:
        raise InputError("a ring without variables cannot be exported")
    taken = {name.partition("_")[0] for name in names}
    fresh = (name for k in count(1) if (name := f"v{k}") not in taken)
    return [name or next(fresh) for name in spelled]
