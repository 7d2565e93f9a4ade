"""Symbolic preprocessing: which monomials a matrix has, and which multiple of a polynomial removes each.

Columns are numbered as they are met: monomials[c], found through the open hash table `table`, which holds
c + 1. Rows that multiply one block by one monomial form a *group*, and share one list of columns:
support[j] times the multiplier is column columns[BASE + j], for j from FILLED to the block's end. So a
monomial is hashed once for a group, not once for a row.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from algebra.groebner.divisor_kernels import KEYS, first_divisor
from algebra.groebner.monomial_kernels import word
from algebra.groebner.packing import GUARD
from algebra.groebner.pool import FIRST, START, STOP
from algebra.modular.arrays import Int32s, Int64s, Words
from algebra.modular.lanes import LANES, element
from algebra.runtime.jit import as_int, kernel, subroutine

REDUCER, GROUP, ENDING_HERE = range(3)  # the columns of `pivots`; ENDING_HERE heads a list of groups
BASE, FILLED, END, NEXT = range(4)  # the columns of `groups`
ROWS_DONE, COLUMNS_DONE, COLUMNS, GROUPS, ENTRIES, HASHED, WANTED = range(7)  # the entries of `state`
FINISHED, PAUSED, OVERFLOW = range(3)
WORK = 10**7
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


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
    """Write the column of support[j] * multiplier to columns[base + j]; return the union of new words.

    The first and last words stay in registers: most monomials have no others.
    """
    count, seen, last, slots = state[COLUMNS], np.uint64(0), support.shape[1] - 1, len(table) - 1
    first_factor, last_factor, shift = (
        multiplier[0],
        multiplier[last],
        np.uint64(leading_zeros(as_int(slots))),
    )
    for j in range(start, stop):
        high, low = word(support, j, 0) + first_factor, word(support, j, last) + last_factor
        code, k = high * SCRAMBLE, 1
        while k < last:
            code = (code + (code >> np.uint64(32)) + word(support, j, k) + element(multiplier, k)) * SCRAMBLE
            k += 1
        slot = as_int((code + (code >> np.uint64(32)) + low) * SCRAMBLE >> shift)
        while True:
            column = element(table, slot) - 1
            if column < 0:
                for k in range(last + 1):
                    monomials[count, k] = word(support, j, k) + element(multiplier, k)
                    seen |= monomials[count, k]
                column, count = count, count + 1
                table[slot] = count
                break
            if not (word(monomials, column, 0) ^ high) | (word(monomials, column, last) ^ low):
                k = 1
                while k < last and word(monomials, column, k) == word(support, j, k) + element(multiplier, k):
                    k += 1
                if k >= last:
                    break
            slot = (slot + 1) & slots
        columns[np.uint64(base + j)] = column
    state[COLUMNS] = count
    return seen


@kernel
def preprocess(
    leads: Words,
    spans: Int64s,
    support: Words,
    reducers: Int64s,
    bounds: Int64s,
    sets: Int64s,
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
    scratch, multiplier = np.empty(KEYS + LANES, np.int64), np.zeros(words, np.uint64)
    if state[HASHED] < state[COLUMNS]:  # a new table
        count, state[COLUMNS] = state[COLUMNS], 0
        _multiply(
            monomials,
            as_int(0),
            count,
            multiplier,
            monomials,
            table,
            np.empty(count, np.int32),
            as_int(0),
            state,
        )
    work, seen = 0, np.uint64(0)
    while state[ROWS_DONE] < len(rows) or state[COLUMNS_DONE] < state[COLUMNS]:
        row, column = state[ROWS_DONE], state[COLUMNS_DONE]
        is_given = row < len(rows)
        if is_given:
            member = rows[row, 0]
        else:
            member = first_divisor(monomials, column, leads, reducers, bounds, sets, masks, bits, scratch)
            work += 8 + sets.shape[1]
            if member < 0:
                state[COLUMNS_DONE] += 1
                if work >= WORK:
                    state[WANTED], state[HASHED] = 0, state[COLUMNS]
                    return PAUSED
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
