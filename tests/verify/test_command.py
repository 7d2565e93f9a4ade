"""The command line and pytest, on users' files of claims."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from algebra import InputError
from verify import Claim, claim, load_claims
from verify.__main__ import main
from verify.errata import errata_page
from verify.values import agree

ROOT = Path(__file__).resolve().parents[2]

SOUND = '''
from fractions import Fraction
from verify import claim, not_checkable

CHAPTER = 3

@claim("half", where="Lemma 1", printed=Fraction(1, 2), evidence="proved")
def half():
    """A third and a sixth make a half."""
    print("chatter")
    return Fraction(1, 3) + Fraction(1, 6)

@claim("seven", printed=7, expected=9, verdict="false", note="It is a square.", chapter=4)
def seven():
    return 3 * 3

not_checkable("taste", statement="The proof is elegant.", reason="A matter of taste.")
'''

FAILING = """
import sys
from algebra.runtime import checkpoint
from verify import claim

@claim("wrong", printed=7)
def wrong():
    return 9

@claim("raises", printed=1)
def raises():
    return 1 / 0

@claim("exits", printed=1)
def exits():
    sys.exit(0)

@claim("slow", printed=1, seconds=0.05)
def slow():
    while True:
        checkpoint()

@claim("deaf", printed=1, seconds=0.05)
def deaf():
    while True:
        try:
            sum(range(1000))
        except Exception:
            pass

@claim("last", printed=1)
def last():
    return 1
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="paper.py"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def run_json(capsys, *arguments):
    status = main([*arguments, "--json"])
    return status, {row["id"]: row for row in json.loads(capsys.readouterr().out)}


def test_the_report_gives_place_values_verdict_and_evidence(write, capsys):
    assert main([write(SOUND)]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "half [Lemma 1] A third and a sixth make a half. printed 1/2 computed 1/2" in text
    assert "verdict holds (proved)" in text
    assert "printed 7 computed 9 note It is a square. verdict false (checked on cases)" in text
    assert "reason A matter of taste. verdict not checkable" in text
    assert "holds 1, false 1, not checkable 1" in text


def test_json_is_not_spoilt_by_what_a_claim_prints(write, capsys):
    status, rows = run_json(capsys, write(SOUND))
    assert status == 0
    assert [
        [row[key] for key in ("printed", "computed", "verdict", "evidence")] for row in rows.values()
    ] == [
        ["1/2", "1/2", "holds", "proved"],
        [7, 9, "false", "cases"],
        [None, None, "not checkable", None],
    ]


def test_each_kind_of_failure_is_named_and_the_rest_still_run(write, capsys):
    status, rows = run_json(capsys, write(FAILING))
    assert status == 1
    verdicts = [row["verdict"] for row in rows.values()]
    assert verdicts == ["mismatch", "error", "error", "out of time", "out of time", "holds"]
    assert "ZeroDivisionError" in rows["raises"]["problem"]
    assert "paper.py, line 12" in rows["raises"]["problem"]


def test_a_file_that_cannot_be_imported_fails_without_stopping_the_others(write, capsys):
    broken = write("\nimport nowhere_to_be_found", "broken.py")
    status, rows = run_json(capsys, broken, write(SOUND))
    assert status == 1
    assert "nowhere_to_be_found" in rows[broken]["problem"]
    assert "broken.py, line 2" in rows[broken]["problem"]
    assert rows["half"]["verdict"] == "holds"


def test_chapters_and_ids_choose_among_the_claims(write, capsys):
    assert list(run_json(capsys, write(SOUND), "3")[1]) == ["half", "taste"]
    assert list(run_json(capsys, write(SOUND), "seven", "half")[1]) == ["half", "seven"]


def test_listing_runs_nothing(write, capsys):
    assert main([write(FAILING), "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()][:2] == ["wrong", "raises"]


def test_the_command_line_overrides_the_time_limit(write, capsys):
    _, rows = run_json(capsys, write(FAILING), "slow", "--seconds", "0.01")
    assert rows["slow"]["problem"] == "not finished after 0.01 s"


def test_ctrl_c_keeps_the_results_so_far(write, capsys):
    text = SOUND + "\n@claim('stop', printed=1)\ndef stop():\n    raise KeyboardInterrupt\n"
    status, rows = run_json(capsys, write(text))
    assert (status, list(rows)) == (130, ["half", "seven", "taste"])


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (SOUND, ["halve"], "did you mean half"),
        (SOUND, ["missing.py"], "there is no file missing.py"),
        (SOUND, ["--seconds", "0"], "must be positive"),
        (SOUND, ["--errata"], "all built-in claims"),
        ("x = 1", [], "declares no claims"),
        (SOUND + SOUND, [], "'half' is used more than once"),
    ],
)
def test_a_wrong_command_names_its_fault(write, capsys, text, words, message):
    with pytest.raises(SystemExit) as stopped:
        main([write(text), *words])
    assert stopped.value.code == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "two words"}, "id without spaces"),
        ({"verdict": "true"}, "verdict must be one of"),
        ({"evidence": "hearsay"}, "evidence must be one of"),
        ({"verdict": "false"}, "needs the right value"),
        ({"tolerance": -1}, "tolerance must be"),
    ],
)
def test_a_wrong_declaration_names_its_fault(options, message):
    with pytest.raises(InputError, match=message):
        claim(**{"id": "x", "printed": 1} | options)


def test_pytest_collects_a_file_of_claims(write, tmp_path):
    file = write(SOUND + "\n@claim('wrong', printed=7)\ndef wrong():\n    return 9\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"--rootdir={tmp_path}", file]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed, 1 skipped" in output
    assert "computed: 9" in output


def test_values_are_compared_entry_by_entry():
    assert agree(np.array([[1, 2]]), [(1, 2)])
    assert not agree(np.array([1, 1]), 1)
    assert agree({"a": Fraction(1, 3)}, {"a": 0.3333}, tolerance=1e-4)
    assert not agree({"a": Fraction(1, 3)}, {"a": 0.3333})
    assert not agree(float("nan"), 0.0, tolerance=1)
    assert not agree(True, False, tolerance=1)


def test_labels_stay_text_in_html_and_markdown():
    hostile = Claim("x", "<b>a*b*c</b>", "false", "1", 22, 1, 2, "proved", compute=lambda: 2)
    assert "<b>" not in hostile._repr_html_() + hostile.run()._repr_html_()
    assert r"\<b>a\*b\*c\</b>" in errata_page([hostile.run()])


def test_the_errata_hold_only_errors_and_credit_the_authors(write):
    claims = load_claims(write(SOUND.replace("chapter=4", "chapter=23")))
    page = errata_page([each.run() for each in claims])
    assert "`seven`" in page and "Dobra" in page and "Gibilisco" in page
    assert "`half`" not in page


def test_the_errata_are_written_only_when_their_claims_pass(write, tmp_path, monkeypatch):
    page = tmp_path / "errata.md"
    text = SOUND.replace("chapter=4", "chapter=23").replace('evidence="proved"', 'note="A small slip."')
    for wrong, status in (("3 * 4", 1), ("3 * 3", 0)):
        claims = load_claims(write(text.replace("3 * 3", wrong), f"paper{status}.py"))
        monkeypatch.setattr("verify.collection.built_in_claims", claims.copy)
        assert main(["--errata", str(page)]) == status
        assert page.exists() == (status == 0)
    assert "| Lemma 1 | `half` | A small slip. |" in page.read_text()
