import pickle
import random

import numpy as np
import pandas as pd
import pytest

from algebra import AlgstatError, InputError, LimitExceeded
from models import FactorialPolynomial, Grid

CELLS = [[3, 0, 0, 0], [0, 0, 2, 0], [0, 1, 0, 0], [0, 0, 0, 4]]


def cyclic_grid(p):
    rows, columns = np.indices((p * p, p * p))
    return Grid((p * (rows % p) + rows // p + columns) % (p * p) + 1)


@pytest.mark.parametrize(
    "source",
    [
        "3.....2..1.....4",
        "3000 0020 0100 0004",
        "\ufeff3...\r\n..2.\r\n\r\n.1..\r\n...4\r\n",
        "3 _ | _ _\n_ _ | 2 _\n----+----\n_ 1 | _ _\n_ _ | _ 4",
        "┌──┬──┐\n│3.│..│\n│..│2.│\n├──┼──┤\n│.1│..│\n│..│.4│\n└──┴──┘",
        str(CELLS),
        ["3...", "..2.", ".1..", "...4"],
        list("3.....2..1.....4"),
        [[cell or None for cell in row] for row in CELLS],
        [[str(cell or "") for cell in row] for row in CELLS],
        np.array(CELLS).ravel(),
        pd.DataFrame(CELLS).replace(0, np.nan),
    ],
)
def test_usual_forms_give_the_same_grid(source):
    assert list(Grid(source)) == CELLS


@pytest.mark.parametrize("p", [2, 3, 4, 5])
def test_grids_survive_printing_and_the_indicator(p):
    cells = cyclic_grid(p).cells * np.random.default_rng(p).integers(0, 2, (p * p, p * p))
    grid = Grid(cells)
    assert Grid(str(grid)) == Grid(repr(grid)[6:-2]) == pickle.loads(pickle.dumps(grid)) == grid
    assert Grid.from_indicator(grid.indicator()) == Grid.from_indicator(grid.design("omega")) == grid
    assert cyclic_grid(p).is_sudoku() and not grid.is_sudoku() and not grid.clashes()
    assert grid._repr_html_().count("<td") == p**4


def test_letters_need_their_order_since_zero_may_be_a_symbol():
    grid = cyclic_grid(4)
    text = "".join(f"{symbol - 1:X}" for symbol in grid.cells.flat)
    assert Grid(text, symbols="0123456789ABCDEF") == grid
    with pytest.raises(InputError, match="symbols="):
        Grid(text)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "0 cells"),
        ("1" * 80, "80 cells"),
        ("3../...2./.1../...4", "row 1 has 3 cells"),
        ("3.....5..1.....4", r"cell \(2, 3\) has '5'"),
        ("3.....²..1.....4", r"cell \(2, 3\)"),
        ([[1, 2, 3, 4.5]] * 4, r"cell \(1, 4\) has 4.5"),
        ([[1, 2, 3, -1]] * 4, r"cell \(1, 4\)"),
        ([[1] * 6] * 6, "36 cells"),
        (None, "must be a list"),
    ],
)
def test_bad_grids_are_refused_with_the_place(source, message):
    with pytest.raises(InputError, match=message):
        Grid(source)


def test_huge_grids_are_refused():
    for source in ("." * 10**7, "." * 9**4):
        with pytest.raises(LimitExceeded):
            Grid(source)


def test_any_text_gives_a_grid_or_our_own_error():
    rng, outcomes = random.Random(1), []
    samples = [form(cyclic_grid(p)) for p in (2, 3, 4) for form in (str, lambda g: repr(g)[6:-2])]
    pieces = [*"0123456789..  \n\r\t/;,|+-_*[]AFx\0é²٣│\ud800", "10", "16", "17", "999", "\n\n", "1e3"]
    for _ in range(4000):
        text = list(rng.choice(samples))
        for _ in range(rng.randrange(4)):
            start = rng.randrange(len(text) + 1)
            text[start : start + rng.choice([0, 1, 1, 1, 7])] = rng.choices(
                pieces, k=rng.choice([0, 1, 1, 5])
            )
        text = "".join(text if rng.random() < 0.9 else rng.choices(pieces, k=rng.choice([0, 1, 16, 25, 81])))
        try:
            grid = Grid(text, rng.choice([None] * 8 + ["0123", "", "AF"]))
        except AlgstatError:
            outcomes.append(False)
        else:
            outcomes.append(True)
            assert 0 <= grid.cells.min() <= grid.cells.max() <= grid.p**2
            assert Grid(str(grid)) == grid
    assert 500 < sum(outcomes) < 3500


def test_any_nested_list_gives_a_grid_or_our_own_error():
    rng, accepted = random.Random(2), 0
    pieces = [
        0,
        4,
        5,
        -1,
        2.0,
        2.5,
        np.nan,
        np.inf,
        10**400,
        1j,
        True,
        None,
        "",
        "3",
        "abc",
        b"1",
        [],
        [1],
        {},
    ]
    pieces += [np.zeros(2), np.array(1), np.zeros((4, 4))]
    for _ in range(3000):
        rows = [list(row) for row in CELLS]
        target = rng.choice([rows, *rows])
        start = rng.randrange(4)
        target[start : start + rng.choice([0, 1, 1, 1])] = rng.choices(pieces, k=rng.choice([0, 1, 1, 1]))
        try:
            grid = Grid(rows)
        except AlgstatError:
            continue
        accepted += 1
        assert grid.cells.shape == (4, 4) and set(grid.cells.flat) <= set(range(5))
    assert 200 < accepted < 2800


def test_clashes_are_named():
    assert Grid("3..3/.3../..../3...").clashes() == [
        "row 1 has 3 at (1, 1) and (1, 4)",
        "column 1 has 3 at (1, 1) and (4, 1)",
        "box 1 has 3 at (1, 1) and (2, 2)",
    ]


def test_the_two_codings_differ_in_the_sign_of_odd_words():
    grid = Grid("1234/3412/2143/4321")
    for coding, sign in (("pm", "-"), ("omega", "+")):
        f = grid.indicator(coding)
        assert f == FactorialPolynomial(f.factorial, f"(1 {sign} R1*C2*S2)*(1 {sign} R2*C1*S1)/4")
    with pytest.raises(InputError, match=r"cell \(1, 1\) would hold more"):
        Grid.from_indicator(1 - f)
