import io
import re

import numpy as np
import pytest

from algebra import AlgstatError, InputError
from models import Table

CELLS = "sex,pet,count\nf,None,1204\nf,NA,0\nm,None,7\nm,NA,35\n"
GRID = "sex\\pet,None,NA\nf,1204,0\nm,7,35\n"
PEOPLE = "sex,pet\n" + "f,NA\nm,None\nm,NA\nf,None\nm,NA\n" * 3
TABLE = Table([[1204, 0], [7, 35]], "sex pet", [["f", "m"], ["None", "NA"]])
CLEAN = {CELLS: TABLE, GRID: TABLE, PEOPLE: Table([[3, 3], [6, 3]], "sex pet", [["f", "m"], ["NA", "None"]])}

HABITS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "windows": lambda text: text.replace("\n", "\r\n"),
    "title": lambda text: "Pets of 1998\n" + text,
    "padded title": lambda text: "Pets,,\n,,\n" + text,
    "title with a comma": lambda text: "Pets, by sex\n\n" + text.replace(",", ";"),
    "notes": lambda text: "Source:,our survey\n# second wave\n\n" + text,
    "declared separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n , \n"),
    "spaces": lambda text: text.replace(",", " ,\u00a0 ").replace("\n", "  \n"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "margin of empty columns": lambda text: ",," + text.replace("\n", "\n,,"),
    "no final newline": str.rstrip,
}


def read(text, **options):
    return Table.read_csv(io.StringIO(text), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("text", CLEAN, ids=["cells", "grid", "respondents"])
def test_files_as_people_save_them_read_as_the_clean_file(text, habit, tmp_path):
    (tmp_path / "t.csv").write_bytes(HABITS[habit](text).encode())
    assert Table.read_csv(tmp_path / "t.csv") == CLEAN[text]


@pytest.mark.parametrize("name", ["Count", "Freq", "FREQUENCY", "n", "Number of cases"])
def test_the_usual_names_of_the_counts(name):
    assert read(CELLS.replace("count", name)) == TABLE


@pytest.mark.parametrize("count", ['"1,204"', "1 204", "1204.0", "1.204E+03", "１２０４"])
def test_spellings_of_a_count(count):
    assert read(CELLS.replace("1204", count)) == TABLE


def test_row_numbers_from_r_and_pandas_are_no_variable():
    header, *rows = CELLS.splitlines()
    body = "".join(f"{i},{row}\n" for i, row in enumerate(rows, 1))
    assert read(f'"",{header}\n{body}') == read(f"{header}\n{body}") == TABLE


@pytest.mark.parametrize(
    "text",
    [
        CELLS + "Total,,1246\n",
        CELLS + "f,Total,1204\nm,Total,42\n",
        "sex\\pet,None,NA,Total\nf,1204,0,1204\nm,7,35,42\nTotal,1211,35,1246\n",
        CELLS.replace("count", "Anzahl"),
        CELLS.replace("count", "count,remarks"),
    ],
)
def test_what_is_left_out_or_inferred_is_announced(text):
    with pytest.warns(UserWarning):
        assert read(text) == TABLE


def test_identifiers_and_near_twins_are_announced():
    with pytest.warns(UserWarning, match="'id' identifies"):
        assert read("id,a,b\n1,1,2\n2,2,2\n3,1,1\n").counts.tolist() == [[1, 1], [0, 1]]
    with pytest.warns(UserWarning, match="'AA' and 'Aa'"):
        assert read("type,count\nAA,3\nAa,5\n").shape == (2,)


def test_levels_are_in_numeric_order_and_repeated_cells_add_up():
    table = read("dose,count\n10,1\n9,2\n10.0,4\n")
    assert (table.levels, table.counts.tolist()) == ((("9", "10"),), [2, 5])


def test_grids_with_numbered_levels_or_labels_on_the_right():
    assert read(",1,2,3\n1,4,2,2\n2,2,4,2\n3,2,2,4\n").counts.tolist() == (2 + 2 * np.eye(3)).tolist()
    assert read("None,NA,sex\\pet\n1204,0,f\n7,35,m\n") == TABLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CELLS.replace("7", "-7"), "negative, but line 4"),
        ("Title\n\n" + CELLS.replace("7", "7.5"), "whole numbers, but line 6 has '7.5'"),
        (CELLS.replace(",7", ","), "line 4 is missing"),
        (CELLS.replace(",7", ""), "line 4 is missing"),
        (CELLS.replace("f,NA", '"f\nf",NA').replace("7", "NA"), "line 5 is missing"),
        (CELLS.replace("35", "1e999999"), "line 5 is past the limit"),
        (GRID.replace("35", "many"), "line 3, column 'NA' has 'many'"),
        (GRID + "m,1,1\n", "line 4 has 'm'"),
        (CELLS.replace("m,None", ",None"), "line 4 has no value for 'sex'"),
        (CELLS.replace("7", "7,8"), "line 4 has '8' in column 4"),
        (PEOPLE + "f,NA\n" * 300 + "f,NA,1,2\n", "line 317 has 4 fields"),
        (CELLS.replace("m,None", '"m,None'), "line 4 is never closed"),
        (CELLS + "Total,,1000\n", "line 6 gives a total of 1000, but the rows add up to 1246"),
        (CELLS.replace(",", ";").replace("1204", "1.204"), "line 2 is ambiguous"),
        (CELLS.split("\n", 1)[1], "looks like a row of data"),
        (PEOPLE + PEOPLE, "see line 17"),
        ("14,12\n13,11\n", "looks like a row of data"),
        ("Pets,1998\n\n" + PEOPLE, "header_line=3"),
        ("a,a\n1,2\n", "'a' twice"),
        ("a,b,c\n1,2,1\n2,1,1\n", "layout='grid' or layout='respondents'"),
        ("a,n\nx,5\nx,7\ny,5\n", "count='n' or layout='respondents'"),
        ("a,b,yes,no\nx,u,15,20\nx,v,30,7\ny,u,12,9\n", "both 'a' and 'b'"),
        ("a,count,freq\nx,1,2\n", "both 'count' and 'freq'"),
        ("", "empty"),
        ("a,b\n", "no rows"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(AlgstatError, match=re.escape(message)):
        read(text)


def test_options_settle_ambiguous_files(tmp_path):
    assert read(CELLS.replace(",", ";").replace("1204", "1.204"), thousands=".") == TABLE
    assert read("Pets,1998\n\n" + PEOPLE, header_line=3) == CLEAN[PEOPLE]
    assert read("a,n\nx,5\nx,7\ny,5\n", count="n").total == 17
    assert read("a,n\nx,5\nx,7\ny,5\n", layout="respondents").total == 3
    assert read(CELLS, variables=["pet"]) == TABLE.margin("pet")
    assert read(PEOPLE + "f,\n", missing="drop") == CLEAN[PEOPLE]
    assert read(PEOPLE + "f,\n", missing="keep").count(pet="missing") == 1
    (tmp_path / "t.csv").write_bytes(CELLS.replace("sex", "sexé").encode("cp1252"))
    with pytest.raises(InputError, match="encoding="):
        Table.read_csv(tmp_path / "t.csv")
    assert Table.read_csv(tmp_path / "t.csv", encoding="cp1252").variables[0] == "sexé"


def test_a_file_longer_than_one_chunk(monkeypatch):
    monkeypatch.setattr("models.tables.reading.CHUNK_CHARACTERS", 256)
    rows = np.random.default_rng(0).integers(0, 3, (500, 2))
    text = "a,b\n" + "".join(f"{a},{b}\n" + "\n" * 40 * (i == 99) for i, (a, b) in enumerate(rows))
    assert read(text).counts.ravel().tolist() == np.bincount(rows @ [3, 1]).tolist()
    assert read("a,b\n" + 'x,"y\n\n\n\n\n\nz"\n' * 200).levels == (("x",), ("y z",))
    for extra in range(0, 70, 23):
        with pytest.raises(InputError, match=f"line {542 + extra} has"):
            read(text + "1,1\n" * extra + "1,1,,1\n" + "1,1\n" * 30)


@pytest.mark.filterwarnings("ignore")
def test_damaged_files_give_a_table_or_our_own_error():
    rng = np.random.default_rng(2)
    pieces = [*',;\n\t" -.0e\\#:', "Total", "count", "\n\n", "", "1", "²"]
    outcomes = set()
    for _ in range(300):
        text = list(list(CLEAN)[rng.integers(3)][: rng.integers(1, 70)])
        for _ in range(rng.integers(1, 5)):
            text[rng.integers(len(text))] = pieces[rng.integers(len(pieces))]
        try:
            outcomes.add(type(read("".join(text))))
        except AlgstatError:
            outcomes.add(AlgstatError)
    assert outcomes == {Table, AlgstatError}


def test_published_tables(published_data):
    assert Table.read_csv(published_data / "czech_autoworkers.csv").total == 1841
    assert Table.read_csv(published_data / "gss82.csv").shape == (3, 2, 2, 3)
