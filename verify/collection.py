"""Finding claims: the built-in ones, and those of a user's file."""

import importlib
import importlib.util
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import verify.claims
from algebra import InputError
from verify.definition import REGISTER
from verify.runner import ERROR, Claim


def built_in_claims() -> list[Claim]:
    """Return the claims of the supplement, by chapter."""
    names = [module.name for module in pkgutil.iter_modules(verify.claims.__path__, "verify.claims.")]
    found = [
        claim
        for name in names
        if not name.rpartition(".")[2].startswith("_")
        for claim in _claims_of(name, partial(importlib.import_module, name))
    ]
    return _distinct(sorted(found, key=lambda claim: int(claim.chapter or 0)), "the built-in claims")


def load_claims(path: str | os.PathLike[str]) -> list[Claim]:
    """Run a Python file and return its claims. A file that raises gives one claim, which reports that."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"there is no file {file}")
    found = _claims_of(str(file), partial(_import_file, file.resolve()), str(file.resolve()))
    if not found:
        raise InputError(f"{file} declares no claims; decorate a function with verify.claim")
    return _distinct(found, str(file))


def select(words: Sequence[str]) -> list[Claim]:
    """Return the claims that a command line names.

    Files replace the built-in claims. Chapters and ids then choose among the claims; none means all.
    """
    files = dict.fromkeys(word for word in words if word.endswith(".py"))
    pool = [claim for file in files for claim in load_claims(file)] if files else built_in_claims()
    wanted = [word for word in words if word not in files]
    if not wanted:
        return pool
    broken = [claim for claim in pool if claim.verdict == ERROR]  # they may hold claims that are wanted
    chapters = list(dict.fromkeys(str(claim.chapter) for claim in pool if claim.chapter is not None))
    known = [claim.id for claim in pool] + chapters
    for word in wanted:
        if word not in known and not broken:
            hints = (
                [f"did you mean {' or '.join(close)}?"] if (close := get_close_matches(word, known)) else []
            )
            hints += [f"the chapters are {', '.join(chapters)}"] if chapters else []
            raise InputError(
                f"{word!r} is not a chapter, a claim or a .py file ({'; '.join([*hints, 'see --list'])})"
            )
    return broken + [claim for claim in pool if claim.id in wanted or str(claim.chapter) in wanted]


def _claims_of(name: str, load: Callable[[], ModuleType], file: str = "") -> list[Claim]:
    try:
        return list(getattr(load(), REGISTER, []))
    except (Exception, SystemExit) as error:
        return [Claim(name, "The file can be imported.", ERROR, compute=partial(_raise, error), file=file)]


def _raise(error: BaseException) -> None:
    raise error


def _import_file(file: Path) -> ModuleType:
    """Import a file as a script would see things, with its neighbours importable."""
    name = f"_claims_{file.stem.replace('.', '_')}"
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    loader.exec_module(module)
    return module


def _distinct(claims: list[Claim], source: str) -> list[Claim]:
    repeated = [id for id, count in Counter(claim.id for claim in claims).items() if count > 1]
    if repeated:
        raise InputError(f"the id {repeated[0]!r} is used more than once in {source}")
    return claims
