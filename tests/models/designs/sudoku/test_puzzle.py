import itertools
import pickle
import random
from fractions import Fraction

import pytest

from algebra import InputError, LimitExceeded
from models import Grid, Sudoku, root_of_unity

SEVENTEEN_CLUES = "000000010400000000020000000000050407008000300001090000300400200050100000000806000"
SYMMETRIES = ("broken rows", "broken columns", "locations")


def test_all_grids_come_out_of_the_coefficient_system(small_grids):
    grids = sorted(Sudoku(2).solutions("groebner"))
    assert grids == small_grids == sorted(Sudoku(2).solutions())
    assert (Sudoku(2).coefficient_ideal().degree(), sum(grid.is_regular() for grid in grids)) == (288, 96)


@pytest.mark.parametrize("coding", ["pm", "omega"])
def test_clues_leave_72_then_18_then_3(coding):
    puzzle = Sudoku(2, coding=coding)
    for clue, number in [({(4, 4): 4}, 72), ({(1, 1): 3}, 18), ({(2, 3): 2}, 3)]:
        puzzle = puzzle.with_clues(clue)
        assert puzzle.count() == puzzle.count("groebner") == number
    assert set(puzzle.solutions("groebner")) == set(puzzle.solutions())


def test_both_methods_agree_with_brute_force_under_clues_and_symmetries(small_grids):
    rng = random.Random(1)
    for symmetry in itertools.chain.from_iterable(itertools.combinations(SYMMETRIES, k) for k in range(4)):
        symmetric = [grid for grid in small_grids if grid.is_sudoku(symmetry)]
        for size in (1, 3):
            clues = {(rng.randint(1, 4), rng.randint(1, 4)): symbol for symbol in range(1, size + 1)}
            expected = [grid for grid in symmetric if all(grid[cell] == s for cell, s in clues.items())]
            puzzle = Sudoku(2, clues, symmetry=symmetry)
            assert sorted(puzzle.solutions()) == sorted(puzzle.solutions("groebner")) == expected


def test_branches_on_a_coefficient_split_the_solutions():
    system = Sudoku(2, {(4, 4): 4}, symmetry=SYMMETRIES[:2]).coefficient_system()
    assert [system.with_coefficient("101110", value).count() for value in (Fraction(1, 4), 0)] == [2, 4]


def test_a_seventeen_clue_puzzle_has_one_solution():
    puzzle = Sudoku(SEVENTEEN_CLUES)
    grid = puzzle.solve()
    assert grid.is_sudoku() and puzzle.is_satisfied_by(grid)
    assert puzzle.has_unique_solution() and puzzle.count() == 1
    assert not Sudoku(SEVENTEEN_CLUES.replace("1", "0", 1)).has_unique_solution()
    assert not puzzle.is_satisfied_by(grid.cells[::-1])
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle


def test_a_nine_by_nine_grid_is_a_zero_of_its_ideal(seeded_grid):
    grid = seeded_grid(3, 1)
    system = Sudoku(3, {(2, 6): grid[2, 6], (9, 4): grid[9, 4]}).coefficient_system()
    ideal, prime, root = system.ideal(), 1_000_003, 499_501
    assert (root * root + root + 1) % prime == 0

    def values(grid, generators):
        f = grid.indicator()
        coordinates = [
            (f.coefficient(w) * root_of_unity(1)).coordinates(3) for w in system.unknowns().values()
        ]
        point = [int(729 * (a + b * root)) * pow(729, -1, prime) % prime for a, b in coordinates] + [root]
        return [Fraction(g.evaluate(point)).numerator % prime for g in generators]

    assert not any(values(grid, ideal.gens))
    assert any(values(Grid(grid.cells % 9 + 1), ideal.gens[:4]))


def test_a_symmetrical_nine_by_nine_grid_exists():
    assert Sudoku(3, symmetry="all").solve().symmetries() == SYMMETRIES


def test_a_puzzle_without_a_solution_has_none():
    puzzle = Sudoku("12../..3./..../....")
    assert (puzzle.solve(), puzzle.count(), puzzle.count("groebner")) == (None, 0, 0)
    assert not puzzle.has_unique_solution() and not list(puzzle.solutions("groebner"))


def test_bad_puzzles_are_refused():
    with pytest.raises(InputError, match=r"box 1 has 2 at \(1, 1\) and \(2, 2\)"):
        Sudoku(2, {(1, 1): 2, (2, 2): 2})
    with pytest.raises(InputError, match=r"location 1 has 2 at \(1, 1\) and \(3, 3\)"):
        Sudoku(2, {(1, 1): 2, (3, 3): 2}, symmetry="locations")
    with pytest.raises(InputError, match="has both 3 and 1"):
        Sudoku("3" + "." * 15, {(1, 1): 1})
    with pytest.raises(InputError, match="from 1 to 4, not 0"):
        Sudoku(2, {(0, 0): 1})
    with pytest.raises(InputError, match="broken rows"):
        Sudoku(2, symmetry="diagonal")
    with pytest.raises(LimitExceeded, match="3 for a 9x9"):
        Sudoku(9)
    with pytest.raises(LimitExceeded, match="unknowns"):
        Sudoku(4).coefficient_ideal()
