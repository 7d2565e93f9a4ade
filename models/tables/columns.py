"""A column of records, coded as small integers so that each distinct label is looked at once."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from algebra.runtime import checkpoint
from models.tables.counts import Int64s, read_number, whole_count
from models.tables.reading import clean_label

_WHOLE = re.compile(r"(-?\d{1,18}([.,]0{1,2}|([.,]\d+)?[eE]\+\d\d)?)?")


@dataclass(frozen=True)
class Column:
    """Row i holds `labels[codes[i]]`, and "" stands for an empty or missing entry."""

    name: str
    codes: Int64s
    labels: list[str]
    declared: bool = False  # the user gave the levels and their order, as a categorical

    @staticmethod
    def of(name: object, values: Any, keep_categories: bool = True) -> Column:
        """Code a pandas series or index, with labels in order of appearance unless it is categorical."""
        import pandas as pd

        checkpoint()
        declared = keep_categories and isinstance(values.dtype, pd.CategoricalDtype)
        codes, found = (values.array.codes, values.array.categories) if declared else pd.factorize(values)
        texts = [_text(value) for value in found.tolist()] + ([""] if (codes < 0).any() else [])
        if all(_WHOLE.fullmatch(text) for text in texts):
            texts = [_plain_number(text) for text in texts]
        recode, labels = pd.factorize(np.array(texts, dtype=object))
        return Column(clean_label(str(name)), recode[codes], labels.tolist(), declared)

    @cached_property
    def numbers(self) -> list[Decimal | None]:
        """The number that each label spells, or None."""
        return [read_number(label) for label in self.labels]

    @property
    def is_numeric(self) -> bool:
        """Whether most of the labels are numbers, which allows for a few bad entries."""
        words = sum(n is None and label != "" for n, label in zip(self.numbers, self.labels, strict=True))
        return not self.declared and 2 * words < len(self.labels) and self.labels != [""]

    @property
    def is_distinct(self) -> bool:
        """Whether no two rows have the same label."""
        return len(self.labels) >= len(self.codes) and np.bincount(self.codes).max() == 1

    @property
    def numbers_the_rows(self) -> bool:
        """Whether the labels are distinct whole numbers, as row numbers are."""
        return self.is_distinct and all(label.isdecimal() for label in self.labels)

    @property
    def looks_coded(self) -> bool:
        """Whether the labels could be the codes of a few levels: 0, 1, ... or 1, 2, ..., or -1 and 1."""
        known = sorted(number for number in self.numbers if number is not None)
        return known in ([-1, 1], [-1, 0, 1]) or (
            bool(known) and known[0] >= 0 and known[-1] <= min(10, len(known) + 1)
        )

    def label(self, row: int) -> str:
        """Return the entry in a row."""
        return self.labels[int(self.codes[row])]

    def select(self, rows: Any) -> Column:
        """Return the column of the chosen rows, without the labels that no longer occur."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.labels)) > 0
        if self.declared:
            used |= np.array([label != "" for label in self.labels])
        return replace(self, codes=codes)._with_labels(np.flatnonzero(used).tolist())

    def in_order(self, alphabetical: bool) -> Column:
        """Return the column with numeric labels ascending, and words as they are or else sorted."""
        order = list(range(len(self.labels)))
        if self.declared:
            return self
        if all(n is not None or not label for n, label in zip(self.numbers, self.labels, strict=True)):
            order.sort(key=lambda i: self.numbers[i] or 0)
        elif alphabetical:
            order.sort(key=lambda i: (self.labels[i].casefold(), self.labels[i]))
        return self._with_labels(sorted(order, key=lambda i: not self.labels[i]))

    def counts(self, place: Callable[[int], str], thousands: str | None) -> Int64s:
        """Return the entries as counts; `place` describes a row for an error."""
        first_rows = np.full(len(self.labels), len(self.codes))
        np.minimum.at(first_rows, self.codes, np.arange(len(self.codes)))
        values = np.zeros(len(self.labels), dtype=np.int64)
        for code in np.argsort(first_rows)[: np.count_nonzero(first_rows < len(self.codes))].tolist():
            checkpoint()
            label = self.labels[code]
            plain = label.isdecimal() and len(label) < 18
            values[code] = int(label) if plain else whole_count(label, place(first_rows[code]), thousands)
        return values[self.codes]

    def warn_of_near_twins(self) -> None:
        """Warn of labels that differ in case alone. They stay apart, as genotypes AA and Aa must."""
        seen: dict[str, str] = {}
        for label in self.labels:
            if (twin := seen.setdefault(label.casefold().rstrip("."), label)) != label:
                note(
                    f"{self.name!r} has both {twin!r} and {label!r}; if they are one level, use merge_levels"
                )
                return

    def _with_labels(self, order: Sequence[int]) -> Column:
        recode = np.zeros(len(self.labels), dtype=np.int64)
        recode[list(order)] = np.arange(len(order))
        return replace(self, codes=recode[self.codes], labels=[self.labels[i] for i in order])


def distinct_rows(columns: Sequence[Column]) -> int:
    """Return the number of different rows that the columns hold."""
    import pandas as pd

    key = np.zeros(len(columns[0].codes), dtype=np.int64)
    bound = 1
    for column in columns:
        checkpoint()
        if bound * len(column.labels) >= 2**62:
            key, bound = pd.factorize(key)[0], len(key)
        key, bound = key * len(column.labels) + column.codes, bound * len(column.labels)
    return len(pd.unique(key))


def note(message: str) -> None:
    """Tell the user of something that reading left out or found odd."""
    warnings.warn(message, stacklevel=2)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, float) and read_number(str(value), ".") != read_number(str(value), ","):
        return f"{value}0"  # never to be taken for grouped digits
    return clean_label(str(value))


def _plain_number(text: str) -> str:
    """Return 2 for 2.0 or 2.00E+00, which is how other programs write a level's code."""
    number = None if text.isdecimal() else read_number(text)
    return str(int(number)) if number is not None and number == int(number) else text
