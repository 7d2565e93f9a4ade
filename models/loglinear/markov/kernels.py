"""Buchberger's algorithm on the vectors of a lattice.

A vector v stands for the binomial x^(v+) - x^(v-). Only its first `active` coordinates are variables, and
the rest are carried along. The first `bounded` variables have a positive grading that the lattice respects.

moves[k]        element k, oriented so that its positive part leads
plus[j]         the set of elements that are positive in variable j, one bit each; likewise `minus`
alive           the set of elements whose lead no later one divides
child[node, j]  a trie of the supports of the leads; 0, the root, means none
branches[node]  bit j % 64 is set if the node has child j
first[node]     the last element added with this support, or -1; following[k] is the one before k
keys, pairs     a binary heap of pairs (h, k) by degree; (h, -1) stands for generator h
current         the vector being reduced, kept between calls
state           counters, indexed by the constants below
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from algebra.runtime.jit import inlined, kernel

Int64s = NDArray[np.int64]
Int32s = NDArray[np.int32]
Floats = NDArray[np.float64]

ELEMENTS, NODES, PAIRS, SOURCE = 0, 1, 2, 3  # the positions in `state`
IDLE, FROM_PAIR, FROM_GENERATOR = 0, 1, 2  # where `current` came from
DONE, PAUSED, FULL, OVERFLOW = 0, 1, 2, 3

LARGEST = 2**61  # entries stay below this, so that two can be added
WORK_PER_CALL = 20_000_000  # roughly, entries read


@inlined
def _divisor(
    monomial: Int64s,
    active: int,
    newest: int,
    partner: int,
    moves: Int64s,
    alive: Int64s,
    child: Int32s,
    branches: Int64s,
    first: Int32s,
    following: Int32s,
    stack: Int32s,
    work: Int64s,
) -> int:
    """Return an element whose lead divides the positive part of `monomial`, or -1.

    With `partner` >= 0 the monomial is the lcm of the leads of `newest` and `partner`, and the element
    must make that pair unnecessary: its own lcm with `newest` is smaller, or is equal and it comes first.
    """
    support = 0
    for j in range(active):
        support |= np.int64(monomial[j] > 0) << (j & 63)
    stack[0] = 0
    depth = 1
    tests = 1
    found = -1
    while depth > 0 and found < 0:
        depth -= 1
        node = stack[depth]
        k = first[node]
        while k >= 0:
            if k != partner and (alive[k >> 6] >> (k & 63)) & 1:
                tests += 1
                larger = False
                for j in range(active):
                    larger |= moves[k, j] > max(monomial[j], 0)
                if not larger:
                    smaller = partner < 0 or k < partner
                    if not smaller:
                        for j in range(active):
                            smaller |= max(moves[k, j], moves[newest, j], 0) < monomial[j]
                    if smaller:
                        found = k
                        break
            k = following[k]
        bits = branches[node] & support
        while bits != 0:
            j = trailing_zeros(bits)
            bits &= bits - 1
            while j < active:
                if monomial[j] > 0 and child[node, j] != 0:
                    stack[depth] = child[node, j]
                    depth += 1
                j += 64
    work[0] += tests * (active + 50)
    return found


@kernel
def complete(
    generators: Int64s,
    weights: Floats,
    bounded: int,
    cheapest: int,
    moves: Int64s,
    is_generator: NDArray[np.bool_],
    plus: Int64s,
    minus: Int64s,
    alive: Int64s,
    child: Int32s,
    branches: Int64s,
    first: Int32s,
    following: Int32s,
    keys: Floats,
    pairs: Int32s,
    current: Int64s,
    state: Int64s,
    lcm: Int64s,
    candidates: Int64s,
    stack: Int32s,
    work: Int64s,
) -> int:
    """Reduce pairs and generators, lowest degree first, until done or a bounded amount of work is spent.

    The last four arrays are scratch space. The order is reverse lexicographic, from coordinate
    `cheapest` down. A binomial whose terms share a bounded variable is dropped, because
    the generators connect every fibre of lower degree (Hemmecke and Malkin's cancellation criterion).
    """
    active = weights.size
    width = current.size
    work[0] = 0
    while work[0] < WORK_PER_CALL:
        new = state[ELEMENTS]
        size = state[PAIRS]
        if new == moves.shape[0] or state[NODES] + active > first.size or size + new > keys.size:
            return FULL

        if state[SOURCE] == IDLE:  # take the lowest pair off the heap
            if size == 0:
                return DONE
            h, k = pairs[0, 0], pairs[0, 1]
            size -= 1
            state[PAIRS] = size
            hole = 0
            while 2 * hole + 1 < size:
                below = 2 * hole + 1
                below += below + 1 < size and keys[below + 1] < keys[below]
                if keys[size] <= keys[below]:
                    break
                keys[hole], pairs[hole, 0], pairs[hole, 1] = keys[below], pairs[below, 0], pairs[below, 1]
                hole = below
            keys[hole], pairs[hole, 0], pairs[hole, 1] = keys[size], pairs[size, 0], pairs[size, 1]
            if k < 0:
                state[SOURCE] = FROM_GENERATOR
                for j in range(width):
                    current[j] = generators[h, j]
            else:
                state[SOURCE] = FROM_PAIR
                for j in range(width):
                    current[j] = moves[h, j] - moves[k, j]

        # Reduce the two terms in turn, until neither changes or they share a bounded variable.
        irreducible = 0
        cancelled = False
        while irreducible < 2 and not cancelled:
            bits = 0
            for j in range(width):
                bits |= abs(current[j])
            if bits >= LARGEST:
                return OVERFLOW
            if work[0] > 2 * WORK_PER_CALL:
                return PAUSED
            cancelled = bits == 0
            k = _divisor(
                current, active, -1, -1, moves, alive, child, branches, first, following, stack, work
            )
            if k < 0:
                irreducible += 1
                for j in range(width):
                    current[j] = -current[j]
                continue
            irreducible = 0
            for j in range(bounded):
                cancelled |= (current[j] & moves[k, j]) < 0
            if cancelled:
                break
            times = 1
            if bits > 1:
                times = LARGEST
                largest = 1
                for j in range(active):
                    if moves[k, j] > 0:
                        times = min(times, current[j] // moves[k, j])
                for j in range(width):
                    largest = max(largest, abs(moves[k, j]))
                times = min(times, LARGEST // largest)
            for j in range(width):
                current[j] -= times * moves[k, j]
        is_generator[new] = state[SOURCE] == FROM_GENERATOR
        state[SOURCE] = IDLE
        if cancelled:
            continue

        last = cheapest
        while current[last] == 0:
            last -= 1
        sign = 1 if current[last] < 0 else -1
        for j in range(width):
            moves[new, j] = sign * current[j]

        # Pair it with the elements whose lead meets its lead, and whose tail misses its tail.
        words = (new + 63) >> 6
        work[0] += 8 * words
        for w in range(words):
            candidates[w] = 0
        for j in range(active):
            if moves[new, j] > 0:
                for w in range(words):
                    candidates[w] |= plus[j, w]
        for j in range(bounded):
            if moves[new, j] < 0:
                for w in range(words):
                    candidates[w] &= ~minus[j, w]
        for w in range(words):
            candidates[w] &= alive[w]
            while candidates[w] != 0:
                h = 64 * w + trailing_zeros(candidates[w])
                candidates[w] &= candidates[w] - 1
                # Look for an element that makes the pair unnecessary. If it needs just one variable more
                # than the new lead, find the first that does: it rules out every partner with that variable.
                k = h
                while True:
                    excess = 0
                    variable = 0
                    for j in range(active):
                        lcm[j] = max(moves[k, j], moves[new, j], 0)
                        extra = min(lcm[j] - max(moves[new, j], 0), 2)
                        excess += extra
                        variable += extra * j
                    sweeps = excess == 1 and moves[new, variable] <= 0
                    if k != h and not sweeps:
                        break
                    better = _divisor(
                        lcm, active, new, k, moves, alive, child, branches, first, following, stack, work
                    )
                    if better < 0:
                        break
                    k = better
                if sweeps:
                    keep = candidates[k >> 6] & (1 << (k & 63))
                    for later in range(w, words):
                        candidates[later] &= ~plus[variable, later]
                    candidates[k >> 6] |= keep
                if k != h:
                    continue
                key = 0.0
                for j in range(active):
                    key += weights[j] * lcm[j]
                hole = size
                size += 1
                while hole > 0 and keys[(hole - 1) >> 1] > key:
                    above = (hole - 1) >> 1
                    keys[hole], pairs[hole, 0], pairs[hole, 1] = keys[above], pairs[above, 0], pairs[above, 1]
                    hole = above
                keys[hole], pairs[hole, 0], pairs[hole, 1] = key, h, new
        state[PAIRS] = size

        # Retire the elements whose lead it divides; their pairs stay, as in Gebauer and Möller's update.
        for w in range(words):
            candidates[w] = alive[w]
        for j in range(active):
            if moves[new, j] > 0:
                for w in range(words):
                    candidates[w] &= plus[j, w]
        for w in range(words):
            while candidates[w] != 0:
                h = 64 * w + trailing_zeros(candidates[w])
                candidates[w] &= candidates[w] - 1
                larger = False
                for j in range(active):
                    larger |= moves[new, j] > max(moves[h, j], 0)
                if not larger:
                    alive[w] &= ~(1 << (h & 63))

        node = 0
        bit = 1 << (new & 63)
        for j in range(active):
            if moves[new, j] < 0:
                minus[j, new >> 6] |= bit
            elif moves[new, j] > 0:
                plus[j, new >> 6] |= bit
                if child[node, j] == 0:
                    child[node, j] = state[NODES]
                    branches[node] |= 1 << (j & 63)
                    first[state[NODES]] = -1
                    state[NODES] += 1
                node = child[node, j]
        following[new] = first[node]
        first[node] = new
        alive[new >> 6] |= bit
        state[ELEMENTS] = new + 1
    return PAUSED
