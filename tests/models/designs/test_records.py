import io

import numpy as np
import pandas as pd
import pytest

from algebra import InputError
from models import Design

HALF = [[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]]


def read(text, **options):
    return Design.read_csv(io.StringIO(text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C\n-1,-1,1\n-1,1,-1\n1,-1,-1\n1,1,1\n",
        "A;B;C\r\n-1,0;-1;+1\r\n−1;1.0;-1\r\n1;-1;-1\r\n+1;1;1\r\n",
        "A,B,C\n-,-,+\n-,+,-\n+,-,-\n+,+,+\n",
        "A,B,C\n9,cold,b\n9,Hot,a\n10,cold,a\n10,Hot,b\n",
        "Half fraction\n\nA\tB\tC\n1\t1\t2\n1\t2\t1\n\n2\t1\t1\n2\t2\t2\n",
        '"","A","B","C"\n"1",0,0,1\n"2",0,1,0\n"3",1,0,0\n"4",1,1,1\n',
    ],
)
def test_usual_spellings_give_the_same_runs(text):
    design = read(text)
    assert (design.factors, design.runs.tolist()) == (("A", "B", "C"), HALF)


def test_run_numbers_responses_and_counts_are_not_factors():
    with pytest.warns(UserWarning, match="numbers the runs"):
        assert read("Run,A,B\n1,0,0\n2,0,1\n3,1,1\n").factors == ("A", "B")
    with pytest.warns(UserWarning, match="'note' is read as a factor with one level"):
        assert read("A,note\n0,x\n1,x\n0,x\n").levels == (2, 1)
    measured = "A,B,yield\n0,0,3.2\n0,1,4.1\n1,1,2.7\n"
    with pytest.raises(InputError, match=r"'yield' differs in every row.*factors="):
        read(measured)
    assert read(measured, factors=["B", "A"]).runs.tolist() == [[0, 0], [1, 0], [1, 1]]
    counted = "A,B,count\n0,0,2\n0,1,0\n1,0,1\n"
    assert read(counted) == read(counted, factors="A B") == Design([[0, 0], [0, 0], [1, 0]], [2, 2], "A B")
    assert read(counted.replace("count", "reps"), count="reps") == read(counted)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B\n0,0\n0,\n1,1\n1,0\n", "line 3 has no level of B"),
        ("A,B\nx,p\nx,NA\ny,p\ny,q\n", "line 3 has no level of B but 'NA'"),
        ("A,B\n0,0\n0,1\n1,l\n1,0\n", "'l' in line 4"),
        ("A,B\nlow,0\nLow,1\nhigh,0\nhigh,1\n", r"'Low' \(line 3\)"),
        ("A;B\n900;0\n900;1\n1.200;0\n1.200;1\n", "'1.200' in A may be a decimal"),
        ("1,2\n1,1\n2,1\n2,2\n", "header"),
        ("A,B\n0,0\n0,1\n1,0\n1,1\n0,0\n1,1\nTotal,3\n", "'Total' in line 8"),
    ],
)
def test_doubtful_files_are_refused_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_declared_levels_set_the_order_and_may_go_unused():
    design = Design([["low", 2], ["high", 0]], {"x1": ["low", "mid", "high"], "x2": 4})
    assert (design.levels, design.runs.tolist()) == ((3, 4), [[0, 2], [2, 0]])
    assert Design.from_pandas(design.to_pandas()) == design
    assert design.to_table().counts[0, 2] == 1
    with pytest.raises(InputError, match="row 1 has '2' for x1, but its levels are 0 to 1"):
        Design([[1], [2]], [2])


def test_arrays_lists_and_frames_agree():
    sources = [
        np.array(HALF, np.uint8),
        np.array(HALF, float),
        pd.DataFrame(HALF, columns=["x1", "x2", "x3"]),
    ]
    assert {Design(source) for source in sources} == {Design(reversed(HALF))}
    assert Design(np.array(HALF, bool)).runs.tolist() == Design(np.array(HALF) / 8).runs.tolist() == HALF


@pytest.mark.parametrize(
    "runs",
    [[], [[]], [1, 2], [[0, 1], [0]], "design.csv", [[0, None], [1, 1]], [[np.nan]], [[[0]]], {"A": [0]}, 3],
)
def test_bad_arrays_are_refused(runs):
    with pytest.raises(InputError):
        Design(runs)


def test_displays_escape_labels_and_stay_short():
    design = Design([["<b>", k % 3] for k in range(1000)], factors=["<i>", "B"])
    assert "<b>" not in design._repr_html_() and "<i>" not in design._repr_html_()
    assert repr(design).startswith("Design of 1,000 runs in 1 x 3") and len(repr(design)) < 1000
