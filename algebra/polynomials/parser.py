"""Polynomials from text, as people type them and as Singular and Macaulay2 print them.

    sum     = product, then any number of (+ or -) product
    product = factors joined by *, / or nothing; each may have signs before it
    factor  = (number | name | bracketed sum), with an optional power

Terms without brackets are gathered as rows of exponents, so the time is linear in the length of the text.
"""

from __future__ import annotations

import re
import reprlib
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from flint import fmpq, fmpz

from algebra.errors import InputError, LimitExceeded
from algebra.polynomials.coercion import read_decimal, to_coefficient
from algebra.polynomials.display import name_list
from algebra.polynomials.expanded import Piece, Powers, read_expanded
from algebra.polynomials.expansion import (
    Flint,
    add_all,
    check_bits,
    check_degree,
    coefficient_bits,
    common_denominator,
    divide_exactly,
    multiply,
    power,
)
from algebra.runtime import checkpoint

if TYPE_CHECKING:
    from algebra.polynomials.polynomial import Polynomial
    from algebra.polynomials.ring import PolynomialRing

MAX_NESTING = 100
LONG_CHARACTERS = 150  # from here on, `read_expanded` repays setting up its arrays

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NAME = re.compile(rf"[^\W\d_{_RAISED}][^\W{_RAISED}]*")

# One character for one, so that errors still point into the user's text.
_PLAIN = str.maketrans("−–‐‑×·⋅∗⁄ˆ[]{}\u200b\ufeff", "----****/^()()  ")
_LOWERED = str.maketrans(_RAISED, "0123456789")
_SPACE = re.compile(r"\s*")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_POWER = re.compile(rf"\s*(?:\^|\*\*)\s*|([{_RAISED}]+)")
_INDICES = re.compile(r"(?:\(\s*[0-9]+(?:\s*,\s*[0-9]+)*\s*\))+")
_CUT_NUMBER = re.compile(r"[0-9.][eE]$")
_RAISED_LINE = re.compile(r"(?:[ \r]*\n)*( +)[0-9]+[ \r]*\n(.*)")
_SHORT_POWER = re.compile(r"[2-9][0-9]{0,18}|1[0-9]{1,18}")


def parse(ring: PolynomialRing, text: str) -> Polynomial:
    """Return the polynomial that `text` spells."""
    if len(text) >= LONG_CHARACTERS and not _has_raised_line(text):
        with suppress(InputError):  # the full parser reads the rest, or says what is wrong
            size, prime = len(ring.names), ring.characteristic
            exponents, values = read_expanded(text.replace("−", "-"), size, prime, partial(_read_piece, ring))
            check_degree(int(exponents.sum(axis=1).max()))
            return ring.collect(exponents, values)
    return ring.from_flint(_Parser(ring, text).whole())


def _read_piece(ring: PolynomialRing, text: str) -> Piece:
    """Read what stands between two operators of an expanded polynomial."""
    name, caret, digits = text.strip().partition("^")
    if name in ring.positions and (not caret or (digits.isascii() and digits.isdigit() and len(digits) < 10)):
        return 1, [(ring.positions[name], int(digits or 1))]
    if not _CUT_NUMBER.search(text) and text.count("(") == text.count(")"):
        value = _Parser(ring, text).whole()
        if (
            len(value) == 1
            and coefficient_bits(value) < 64 + 8 * len(text)
            and not set(text.translate(_PLAIN)) & set("+-")
        ):
            powers = [(position, int(k)) for position, k in enumerate(value.monomial(0)) if k]
            return to_coefficient(value.leading_coefficient(), ring.characteristic), powers
    raise InputError("not a single term")


def _has_raised_line(text: str) -> bool:
    """Return whether the first line is an exponent of the second, which would be misread as a term."""
    match = _RAISED_LINE.match(text)
    if match is None:
        return False
    column = len(match[1])
    return match[2][column - 1 : column].isalnum() and not match[2][column : column + 1].strip()


class _Parser:
    def __init__(self, ring: PolynomialRing, text: str) -> None:
        self.ring = ring
        self.original = text
        self.text = text.translate(_PLAIN)
        self.at = 0
        self.depth = 0

    def whole(self) -> Flint:
        try:
            if _has_raised_line(self.text):
                self.fail("exponents stand on a line of their own; from_macaulay2 reads that layout")
            value = self.sum()
            if self.peek():
                self.fail("this bracket closes nothing" if self.peek() == ")" else self.unexpected())
        except (InputError, LimitExceeded) as error:
            raise type(error)(f"{error}\n{self.place()}") from None
        return value

    def peek(self) -> str:
        """Skip white space, and return the next character, or nothing at the end."""
        if self.text[self.at : self.at + 1].isspace():
            self.at = self.take(_SPACE).end()
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> Any:
        match = pattern.match(self.text, self.at)
        if match:
            self.at = match.end()
        return match

    def sum(self) -> Flint:
        context = self.ring.context
        plain: dict[tuple[int, ...], Any] = {}
        total = []
        while True:
            coefficient, exponents, rest = self.product()
            if rest is None:
                plain[exponents] = plain.get(exponents, 0) + coefficient
            else:
                total.append(multiply(context.from_dict({exponents: coefficient}), rest))
            if self.peek() not in ("+", "-"):
                break
        if prime := self.ring.characteristic:  # flint would store a multiple of p as a term
            gathered = context.from_dict({exponents: value % prime for exponents, value in plain.items()})
        else:
            leading = (summand.leading_coefficient() for summand in total)
            common = common_denominator([*plain.values(), *leading], len(plain) + sum(map(len, total)))
            gathered = context.from_dict({exponents: c * common for exponents, c in plain.items()}) / common
        return add_all([gathered, *total], context) if total else gathered

    def product(self) -> tuple[Any, tuple[int, ...], Flint]:
        """Return a coefficient, a monomial, and the product of the bracketed factors if there are any."""
        context = self.ring.context
        coefficient, exponents, rest = fmpq(1), [0] * len(self.ring.names), None
        operator, numeric = "*", True
        while operator:
            checkpoint()
            while (sign := self.peek()) in ("+", "-"):
                coefficient = -coefficient if sign == "-" else coefficient
                self.at += 1
            start = self.at
            factor = self.factor()
            end, self.at = self.at, start  # errors in the arithmetic point at the factor
            numeric = numeric and isinstance(factor, fmpq)
            if isinstance(factor, fmpq):
                if operator == "/" and not to_coefficient(factor.p, self.ring.characteristic):
                    self.fail(f"division by zero in {self.ring.field_name}")
                coefficient = coefficient / factor if operator == "/" else coefficient * factor
                check_bits(coefficient.height_bits() - 4 * len(self.text))  # digits that were typed are free
            elif operator == "/":
                if isinstance(factor, list) or not factor.is_constant():
                    self.fail("a polynomial can be divided only by a number")
                rest = self.times(rest, divide_exactly(context.constant(1), factor))
            elif isinstance(factor, list):
                for position, exponent in factor:
                    exponents[position] += exponent
            else:
                rest = self.times(rest, factor)
            self.at = end
            operator = self.operator(after_division=operator == "/" and not numeric)
        check_degree(sum(exponents))
        return to_coefficient(coefficient, self.ring.characteristic), tuple(exponents), rest

    def times(self, left: Flint, right: Flint) -> Flint:
        if left is None:
            return right
        check_bits(coefficient_bits(left) + coefficient_bits(right))
        return multiply(left, right)

    def operator(self, after_division: bool) -> str:
        """Return what joins the last factor to the next, or nothing at the end of the product."""
        end = self.at
        following = self.peek()
        if following in ("*", "/"):
            self.at += 1
            return following
        if following != "(" and not following.isalpha():
            return ""
        if "\n" in self.text[end : self.at]:
            self.fail("an operator is missing between two lines")
        if after_division:
            self.fail("a/b c is ambiguous; write a/b*c or a/(b*c)")
        return "*"

    def factor(self) -> Any:
        """Return a number as an `fmpq`, a monomial as `Powers`, or anything else as a flint polynomial."""
        start = self.at
        if self.peek() == "(":
            base = self.bracket()
        elif number := self.take(_NUMBER):
            base = self.number(number)
        elif name := self.take(NAME):
            base = self.monomial(name)
        else:
            self.fail(f"{self.unexpected()}; expected a number, a variable or a bracket")
        exponent = self.exponent()
        if exponent is None:
            return base
        end, self.at = self.at, start
        if isinstance(base, list):
            if exponent < 0 or base[-1][1] != 1:
                self.fail("a variable takes one exponent, a non-negative whole number")
            check_degree(exponent)
            base[-1] = base[-1][0], exponent
        else:
            context = self.ring.context
            if isinstance(base, fmpq):
                base = context.constant(to_coefficient(base, self.ring.characteristic))
            base = power(base if exponent >= 0 else divide_exactly(context.constant(1), base), abs(exponent))
        self.at = end
        return base

    def bracket(self) -> Flint:
        opening = self.at
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitExceeded(f"brackets are limited to a depth of {MAX_NESTING}")
        self.at += 1
        value = self.sum()
        if not self.peek():
            self.fail("this bracket is never closed", opening)
        if self.peek() != ")":
            self.fail(self.unexpected())
        if self.original[opening] + self.original[self.at] not in ("()", "[]", "{}"):
            self.fail(f"this bracket does not match {self.original[opening]!r}")
        self.at += 1
        self.depth -= 1
        return value

    def exponent(self) -> int | None:
        mark = self.take(_POWER)
        if not mark:
            return None
        start = self.at
        if mark[1]:
            value = fmpq(fmpz(mark[1].translate(_LOWERED)))
        elif self.peek() == "(":
            ring, self.ring = self.ring, self.ring.with_characteristic(0)  # exponents are not residues
            constant = self.bracket()
            self.ring = ring
            value = constant.leading_coefficient() if constant.is_constant() else None
        else:
            negative = self.peek() == "-"
            self.at += negative
            number = self.take(_NUMBER)
            value = number and self.number(number) * (-1 if negative else 1)
        if value is None or value.q != 1:
            self.fail("an exponent must be a whole number", start)
        if _POWER.match(self.text, self.at):
            self.fail("a^b^c is ambiguous; add brackets")
        return int(value.p)

    def number(self, match: re.Match[str]) -> fmpq:
        if match[2] and (word := NAME.match(self.text, match.start(2))) and self.readings(word[0]):
            if word[0] not in self.ring.positions or word[0] in ("e", "E"):
                self.fail(f"{reprlib.repr(match[0])} is ambiguous in this ring; use * and ^", match.start())
            self.at = match.start(2)
            return read_decimal(match[1])
        return fmpq(fmpz(match[0])) if match[0].isdigit() else read_decimal(match[0])

    def monomial(self, match: re.Match[str]) -> Powers:
        word, positions = match[0], self.ring.positions
        if indices := _INDICES.match(self.text, self.at):  # x(1)(2), x_(1,2) or x[1,2]
            stem, parts = word.rstrip("_"), re.findall("[0-9]+", indices[0])
            spellings = ["_".join([stem, *parts])]
            if len(parts) == 1 or all(len(part) == 1 for part in parts):
                spellings += [stem + "".join(parts), f"{stem}_{''.join(parts)}"]
            found = {positions[name] for name in spellings if name in positions}
            if len(found) + bool(found and word in positions) > 1:
                self.fail(f"{reprlib.repr(word + indices[0])} is ambiguous in this ring", match.start())
            if found:
                self.at = indices.end()
                return [(found.pop(), 1)]
            word += indices[0]  # x(2) is an unknown variable, not 2*x
        if word in positions:
            return [(positions[word], 1)]
        readings = self.readings(word)
        if len(readings) > 1:
            self.fail(
                f"{reprlib.repr(word)} is ambiguous in this ring; use * between variables", match.start()
            )
        if not readings:
            known = name_list(self.ring.names)
            self.fail(f"unknown variable {reprlib.repr(word)}; the ring has {known}", match.start())
        return readings[0]

    def readings(self, word: str) -> list[Powers]:
        """Return up to two ways to read a word as distinct variables side by side, as in `xy`.

        Singular's `x2y` for x^2*y is read where Singular prints it: when every name is one letter.
        """
        positions = self.ring.positions
        lengths = sorted({len(name) for name in positions})
        tails: dict[int, list[Powers]] = {len(word): [[]]}
        for start in reversed(range(len(word)) if len(word) <= 1000 else ()):
            found = []
            for end in (start + length for length in lengths if start + length <= len(word)):
                if (position := positions.get(word[start:end])) is not None:
                    digits = _SHORT_POWER.match(word, end) if lengths == [1] else None
                    first = position, int(digits[0]) if digits else 1
                    found += [[first, *tail] for tail in tails[digits.end() if digits else end]]
            tails[start] = found[:2]
        found = tails.get(0, [])
        return [] if len(found) == 1 and len(dict(found[0])) < len(found[0]) else found

    def unexpected(self) -> str:
        if not self.peek():
            return "the polynomial ends too early" if self.text.strip() else "the polynomial is empty"
        character = self.original[self.at]
        if character.isdigit():
            return "an operator is missing before this number"
        hint = "; write an equation a = b as a - (b)" if character == "=" else ""
        return f"unexpected {character!r}{hint}"

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        self.at = self.at if at is None else at
        raise InputError(message)

    def place(self) -> str:
        """Return the line and column reached, and a caret under an excerpt."""
        text, at = self.original, self.at
        line, start = text.count("\n", 0, at) + 1, text.rfind("\n", 0, at) + 1
        left = max(start, at - 40)
        excerpt = "".join(c if c.isprintable() else " " for c in text[left : at + 30].partition("\n")[0])
        return f"at line {line}, column {at - start + 1}:\n    {excerpt}\n    {' ' * (at - left)}^"
