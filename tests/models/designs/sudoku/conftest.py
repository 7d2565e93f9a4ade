import numpy as np
import pytest

from models import Grid, Sudoku


@pytest.fixture(scope="session")
def small_grids():
    """The 4x4 grids, by a plain backtracking that shares nothing with the library's search."""
    grids = [[]]
    for cell in range(16):
        row, column = divmod(cell, 4)
        seen = [
            k
            for k in range(cell)
            if k // 4 == row or k % 4 == column or (k // 8, k % 4 // 2) == (row // 2, column // 2)
        ]
        grids = [[*grid, s] for grid in grids for s in (1, 2, 3, 4) if all(grid[k] != s for k in seen)]
    return [Grid(grid) for grid in grids]


@pytest.fixture
def seeded_grid():
    """A function of p and a seed that completes random boxes on the diagonal to a grid."""

    def complete(p, seed):
        rng = np.random.default_rng(seed)
        while True:
            cells = np.zeros((p * p, p * p), int)
            for start in range(0, p * p, p):
                cells[start : start + p, start : start + p] = rng.permutation(p * p).reshape(p, p) + 1
            if grid := Sudoku(cells).solve():
                return grid

    return complete
