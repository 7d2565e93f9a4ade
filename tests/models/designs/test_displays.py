import pytest

from models import CoefficientSystem, Design, Exchange, Factorial, Grid, Sudoku, Transposition, root_of_unity

DESIGN = Design([[0, 1], [1, 2], [1, 0]], factors=["A", "B1"])


@pytest.mark.parametrize(
    ("value", "plain", "rich"),
    [
        (root_of_unity(5, 2), "zeta5^2", r"\zeta_{5}^{2}"),
        (DESIGN, "3 runs in 2 x 3", "<th>B1</th>"),
        (DESIGN.indicator(), "1/2 + 1/6*A", r"\frac{1}{6} A"),
        (DESIGN.factorial.word("A*B1^2"), "A*B1^2", "B_{1}^{2}"),
        (Factorial([2, 2, 3]), "levels=(2, 2, 3)", r"2^{2} \times 3"),
        (CoefficientSystem([2, 2], 2).with_value((0, 1)), "F(0, 1)", "<td>1/2</td>"),
        (Grid("3" + "." * 15), "Grid('3.../", ">3</td>"),
        (Sudoku(3), "Sudoku 9x9 with 0 clues", "<table"),
        (Sudoku(2, {(1, 1): 3}, symmetry="locations"), "1 clue, symmetric for locations\n3 . |", ">3</td>"),
        (Exchange("rows", 1, 3, (1, 2)), "within=(1, 2)", "exchange rows 1 and 3 in columns 1, 2"),
        (Transposition() @ Exchange("bands", 2, 1), "Transposition()", "bands 1 and 2, then transpose"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_every_object_has_a_plain_and_a_rich_display(value, plain, rich):
    assert plain in repr(value)
    assert rich in (value._repr_html_() if hasattr(value, "_repr_html_") else value._repr_latex_())
