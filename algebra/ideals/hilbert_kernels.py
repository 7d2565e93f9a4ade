"""One step in taking a monomial ideal apart. Its minimal generators are the rows of an array of exponents."""

import numpy as np

from algebra.modular.arrays import Int32s, Int64s
from algebra.runtime.jit import kernel


@kernel
def split(generators: Int32s, labels: Int64s, outcome: Int64s, smaller: Int32s) -> None:
    """Label the classes of generators that share no variable, and if there is one class, take a pivot.

    A generator that shares no variable with any other gets minus its degree as label, and is left out of
    what follows. `outcome` receives (classes, variable, power, rows): the pivot is that variable to that
    power, and smaller[:rows] generates the quotient by it, minimally.
    """
    count, size = generators.shape
    uses, parents = np.zeros(size, np.int64), np.empty(size, np.int64)
    for variable in range(size):
        parents[variable] = variable
    for row in range(count):
        root = -1
        for variable in range(size):
            if generators[row, variable]:
                uses[variable] += 1
                other = variable
                while parents[other] != other:
                    other = parents[other]
                root = other if root < 0 else root
                parents[other] = parents[variable] = root
    classes, is_class = 0, np.zeros(size, np.int64)
    for row in range(count):
        root, degree = -1, 0
        for variable in range(size):
            degree += generators[row, variable]
            if generators[row, variable] and uses[variable] > 1:
                root = variable
        if root < 0:
            labels[row] = -degree
            continue
        while parents[root] != root:
            root = parents[root]
        classes += 1 - is_class[root]
        labels[row], is_class[root] = root, 1
    outcome[0] = classes
    if classes != 1:
        return
    pivot = 0
    for variable in range(size):
        pivot = variable if uses[variable] > uses[pivot] else pivot
    total = highest = 0
    for row in range(count):
        total, highest = total + generators[row, pivot], max(highest, generators[row, pivot])
    power = max(1, min(total // uses[pivot], highest - 1))  # a pure power is the highest, and is not chosen
    # Only a generator that loses the pivot's variable can come to divide another.
    supports, freed = np.empty(count, np.uint64), np.empty(count, np.int64)
    losers = rows = 0
    for row in range(count):
        supports[row] = 0
        for variable in range(size):
            if generators[row, variable] and variable != pivot:
                supports[row] |= np.uint64(1) << np.uint64(variable & 63)
        if 0 < generators[row, pivot] <= power:
            freed[losers] = row
            losers += 1
    for row in range(count):
        is_minimal = labels[row] >= 0
        k = 0 if generators[row, pivot] < power else losers
        while is_minimal and k < losers:
            other = freed[k]
            k += 1
            if not supports[other] & ~supports[row] and generators[other, pivot] > generators[row, pivot]:
                variable = 0
                while variable < size and (
                    variable == pivot or generators[other, variable] <= generators[row, variable]
                ):
                    variable += 1
                is_minimal = variable < size
        if is_minimal:
            for variable in range(size):
                smaller[rows, variable] = generators[row, variable]
            smaller[rows, pivot] = max(generators[row, pivot] - power, 0)
            rows += 1
    outcome[1], outcome[2], outcome[3] = pivot, power, rows
