"""Reading and tabulating, beside pandas on its own, which makes none of our checks."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Case
from models import Table


@functools.cache
def respondents(rows):
    rng = np.random.default_rng(rows)
    answers = np.array(["agree", "disagree", "neutral", "no opinion"])
    return pd.DataFrame({f"q{k}": answers[rng.integers(4, size=rows)] for k in range(6)})


@functools.cache
def folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def saved(rows, layout):
    path = Path(folder().name) / f"{layout}{rows}.csv"
    if layout == "respondents":
        respondents(rows).to_csv(path, index=False)
    else:
        Table(np.random.default_rng(rows).poisson(20, (10,) * round(np.log10(rows)))).to_csv(path)
    return path


def summary(counts):
    return int(np.sum(counts)), int(np.max(counts))


def sum_cells(path):
    frame = pd.read_csv(path)
    return summary(frame.groupby(list(frame.columns[:-1]))["count"].sum())


def cases(rows):
    yield Case(
        f"read {rows:,} respondents",
        lambda: summary(Table.read_csv(saved(rows, "respondents")).counts),
        "pandas",
        lambda: summary(pd.read_csv(saved(rows, "respondents")).value_counts()),
    )
    yield Case(
        f"read {rows:,} cells",
        lambda: summary(Table.read_csv(saved(rows, "cells")).counts),
        "pandas",
        lambda: sum_cells(saved(rows, "cells")),
    )
    yield Case(
        f"tabulate a frame of {rows:,}",
        lambda: summary(Table.from_pandas(respondents(rows)).counts),
        "pandas",
        lambda: summary(respondents(rows).value_counts()),
    )


CASES = [case for rows in (1000, 100_000, 1_000_000) for case in cases(rows)]
