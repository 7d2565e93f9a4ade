"""The solutions of `Equations` one at a time, without long waits.

A plain search is fastest while it finds solutions, but it can sink into a large region that has none. When
it stalls, integer programming supplies one solution, and the box is cut into boxes around that.
"""

import itertools
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from algebra.runtime import checkpoint
from models.bounds.equations import Equations
from models.bounds.margins import Int64s
from models.bounds.search import is_finished, propagate, search_for

BATCH_CELLS = 2**16
REMEMBERED_CELLS = 2**22  # a search that has given more than this is never abandoned


def repeated_solutions(equations: Equations) -> Iterator[Int64s | None]:
    """Yield all solutions and then None, again and again. A short round is replayed from memory."""
    room = BATCH_CELLS // equations.lower.size
    while True:
        kept: list[Int64s | None] = []
        for table in solutions(equations):
            if len(kept) <= room:
                kept.append(table)
            yield table
        yield None
        if len(kept) <= room:
            yield from itertools.cycle([*kept, None])


def solutions(equations: Equations) -> Iterator[Int64s]:
    """Yield each solution once. The box has been propagated, and no cell is fixed."""
    given: set[bytes] = set()
    if (yield from _until_stalled(equations, given)):
        return

    from models.bounds.branching import Solver

    table = Solver(equations, consistent=False).find(equations.lower, equations.upper)
    if table is None:
        return
    solver = Solver(equations, consistent=True)
    pending = [_around(table, equations.lower, equations.upper), iter([(table, table)])]
    while pending:
        checkpoint()
        box = next(pending[-1], None)
        if box is None:
            pending.pop()
        elif (box := propagate(equations, *box)) is not None and (table := solver.find(*box)) is not None:
            if table.tobytes() not in given:
                given.add(table.tobytes())
                yield table
            if not (yield from _until_stalled(replace(equations, lower=box[0], upper=box[1]), given)):
                pending.append(_around(table, *box))


def _until_stalled(equations: Equations, given: set[bytes]) -> Generator[Int64s, None, bool]:
    """Yield the solutions not `given` yet, and return True; or give up, and add those yielded to `given`."""
    search, size, batch = search_for(equations), equations.lower.size, 1
    met: list[Int64s] = []
    cells = 0
    while not is_finished(search):
        checkpoint()
        found = np.empty((batch, size), np.int64)
        found = found[: search.advance(found)]
        cells += found.size
        if cells <= REMEMBERED_CELLS:
            met.append(found)
            if len(found) == 0 and not is_finished(search):
                given.update(table.tobytes() for tables in met for table in tables)
                return False
        yield from (table for table in found if table.tobytes() not in given) if given else found
        batch = min(2 * batch, 1 + BATCH_CELLS // size)
    return True


def _around(table: Int64s, lower: Int64s, upper: Int64s) -> Iterator[tuple[Int64s, Int64s]]:
    """Split the rest of a box by the first cell in which a point differs from `table`."""
    low, high = table.copy(), table.copy()
    for cell in np.flatnonzero(lower < upper)[::-1]:
        for first, last in ((lower[cell], table[cell] - 1), (table[cell] + 1, upper[cell])):
            if first <= last:
                low[cell], high[cell] = first, last
                yield low.copy(), high.copy()
        low[cell], high[cell] = lower[cell], upper[cell]
