"""Symbolic preprocessing: which monomials a matrix has, and which multiple of a polynomial removes each.

Columns are numbered as they are met: monomials[c], found through the open hash table `table`, which holds
c + 1. Rows that multiply one block by one monomial form a *group*, and share one list of columns:
support[j] times the multiplier is column columns[BASE + j], for j from FILLED to the block's end. So a
monomial is hashed once for a group, not once for a row.
"""

import numpy as np

from algebra.groebner.monomial_kernels import first_divisor, signature, word
from algebra.groebner.packing import GUARD
from algebra.groebner.pool import FIRST, START, STOP
from algebra.modular.arrays import Int32s, Int64s, Words
from algebra.modular.lanes import element
from algebra.runtime.jit import inlined, kernel, subroutine

REDUCER, GROUP, ENDING_HERE = range(3)  # the columns of `pivots`; ENDING_HERE heads a list of groups
BASE, FILLED, END, NEXT = range(4)  # the columns of `groups`
ROWS_DONE, COLUMNS_DONE, COLUMNS, GROUPS, ENTRIES, HASHED, WANTED = range(7)  # the entries of `state`
FINISHED, PAUSED, OVERFLOW = range(3)
WORK = 4 * 10**6


@inlined
def _column_of(monomials: Words, count: int, table: Int32s) -> int:
    """Return the column equal to monomials[count], which is `count` itself if that one is new."""
    code = np.uint64(0)
    for k in range(monomials.shape[1]):
        code = (code ^ word(monomials, count, k)) * np.uint64(0x9E3779B97F4A7C15)
        code ^= code >> np.uint64(32)
    slot = np.int64((code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33))
    while True:
        slot &= len(table) - 1
        column = element(table, slot) - 1
        if column < 0:
            table[np.uint64(slot)] = count + 1
            return count
        k = 0
        while k < monomials.shape[1] and word(monomials, column, k) == word(monomials, count, k):
            k += 1
        if k == monomials.shape[1]:
            return column  # type: ignore[no-any-return]
        slot += 1


@subroutine
def _multiply(
    support: Words,
    start: int,
    stop: int,
    multiplier: Words,
    monomials: Words,
    table: Int32s,
    columns: Int32s,
    base: int,
    state: Int64s,
) -> np.uint64:
    """Write the column of support[j] * multiplier to columns[base + j]; return the union of all words."""
    count, seen = state[COLUMNS], np.uint64(0)
    for j in range(start, stop):
        for k in range(support.shape[1]):
            product = word(support, j, k) + element(multiplier, k)
            monomials[np.uint64(count), np.uint64(k)] = product
            seen |= product
        column = _column_of(monomials, count, table)
        columns[np.uint64(base + j)] = column
        count += column == count
    state[COLUMNS] = count
    return seen


@kernel
def preprocess(
    leads: Words,
    spans: Int64s,
    support: Words,
    reducers: Int64s,
    rows: Int64s,
    heads: Words,
    placed: Int64s,
    monomials: Words,
    table: Int32s,
    pivots: Int32s,
    groups: Int64s,
    columns: Int32s,
    state: Int64s,
    masks: Words,
    bits: int,
) -> int:
    """Enter the rows, then a reducer for each column that has one, until done or out of room or time.

    placed[i] receives the leading column and the group of row i. After a pause, state[WANTED] is the room
    that the next row needs. `pivots` starts as -1.
    """
    words = leads.shape[1]
    signatures, multiplier = np.empty(len(reducers), np.uint64), np.empty(words, np.uint64)
    for k in range(len(reducers)):
        signatures[k] = signature(leads, reducers[k], masks, bits)
    for column in range(state[HASHED], state[COLUMNS]):
        _column_of(monomials, column, table)
    work, seen = 0, np.uint64(0)
    while state[ROWS_DONE] < len(rows) or state[COLUMNS_DONE] < state[COLUMNS]:
        row, column = state[ROWS_DONE], state[COLUMNS_DONE]
        is_given = row < len(rows)
        if is_given:
            member = rows[row, 0]
        else:
            member = first_divisor(monomials, column, leads, reducers, signatures, masks, bits)
            work += len(reducers) >> 4
            if member < 0 and work < WORK:
                state[COLUMNS_DONE] += 1
                continue
        start, first, stop = spans[member, START], spans[member, FIRST], spans[member, STOP]
        wanted = stop - start + 2
        if (
            work >= WORK
            or state[COLUMNS] + wanted > len(monomials)
            or state[ENTRIES] + wanted > len(columns)
            or state[GROUPS] == len(groups)
        ):
            state[WANTED], state[HASHED] = wanted, state[COLUMNS]
            return PAUSED
        for k in range(words):
            multiplier[k] = (heads[row, k] if is_given else monomials[column, k]) - leads[member, k]
        spare = state[ENTRIES]
        if is_given:
            _multiply(leads, member, member + 1, multiplier, monomials, table, columns, spare - member, state)
            column = columns[spare]
        group = -1
        if first < stop:  # a group is known by its block and its last column
            seen |= _multiply(
                support, stop - 1, stop, multiplier, monomials, table, columns, spare + 1 - stop, state
            )
            last = columns[spare]
            group = pivots[last, ENDING_HERE]
            while group >= 0 and groups[group, END] != stop:
                group = groups[group, NEXT]
            if group < 0:
                group = state[GROUPS]
                state[GROUPS] += 1
                state[ENTRIES] += stop - start
                columns[state[ENTRIES] - 1] = last
                groups[group, BASE], groups[group, FILLED], groups[group, END] = spare - start, stop - 1, stop
                groups[group, NEXT], pivots[last, ENDING_HERE] = pivots[last, ENDING_HERE], group
            base, filled = groups[group, BASE], groups[group, FILLED]
            if first < filled:
                seen |= _multiply(support, first, filled, multiplier, monomials, table, columns, base, state)
                groups[group, FILLED] = first
                work += (filled - first) * (1 + words // 2)
            if seen & masks[GUARD, 0]:
                return OVERFLOW
        if is_given:
            placed[row, 0], placed[row, 1] = column, group
            state[ROWS_DONE] += 1
        else:
            pivots[column, REDUCER], pivots[column, GROUP] = member, group
            state[COLUMNS_DONE] += 1
    return FINISHED


@kernel
def find_divisors(
    monomials: Words, leads: Words, candidates: Int64s, masks: Words, bits: int, found: Int64s
) -> None:
    """Set found[j] to the first candidate whose lead divides monomials[j], or to -1."""
    signatures = np.empty(len(candidates), np.uint64)
    for k in range(len(candidates)):
        signatures[k] = signature(leads, candidates[k], masks, bits)
    for j in range(len(monomials)):
        found[j] = first_divisor(monomials, j, leads, candidates, signatures, masks, bits)
