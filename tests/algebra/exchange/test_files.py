import hashlib
import random

import pytest

from algebra import (
    AlgstatError,
    Block,
    InputError,
    LimitExceeded,
    PolynomialRing,
    Weighted,
    limits,
    load_ideal,
    save_ideal,
)

RING = PolynomialRing("x θ p_1_2", 0, Block(("lex", 1), (Weighted([2, 1]), 2)))


@pytest.fixture
def saved(tmp_path):
    ideal = RING.ideal(["x^2 - θ/3", "x*θ - 12*p_1_2"])
    ideal.groebner_basis()
    save_ideal(ideal, tmp_path / "ideal.txt")
    return tmp_path / "ideal.txt"


def with_checksum(lines):
    body = "".join(" ".join(line.split()) + "\n" for line in lines if line.strip())
    return f"{body}sha256: {hashlib.sha256(body.encode()).hexdigest()}\n"


@pytest.mark.parametrize("characteristic", [0, 7])
@pytest.mark.parametrize("order", ["lex", Weighted([2, 1]), Block(("grevlex", 2))])
@pytest.mark.parametrize("gens", [[], ["1"], ["x^2 - y/3", "x*y + 10^5000"]])
def test_an_ideal_loads_as_it_was_saved(characteristic, order, gens, tmp_path):
    ideal = PolynomialRing("x y", characteristic, order).ideal(gens)
    for _ in range(2):  # without its basis, and with
        save_ideal(ideal, tmp_path / "ideal")
        loaded = load_ideal(str(tmp_path / "ideal"))
        assert (loaded.ring, list(loaded.gens)) == (ideal.ring, list(ideal.gens))
        assert (loaded.known_basis() is None) == (ideal.known_basis() is None)
        assert list(loaded.groebner_basis()) == list(ideal.groebner_basis())


def test_a_proof_does_not_rest_on_a_saved_basis(tmp_path):
    head = ["algstat ideal 1", "variables: x", "characteristic: 0", "order: lex"]
    (tmp_path / "ideal").write_text(with_checksum([*head, "generators: 1", "x^2", "basis: 1", "x"]))
    assert list(map(str, load_ideal(tmp_path / "ideal").groebner_basis(proof=True))) == ["x^2"]


def test_line_ends_and_spacing_may_change(saved):
    expected = load_ideal(saved).gens
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert load_ideal(saved).gens == expected


def test_every_truncation_and_changed_byte_is_noticed(saved):
    data = saved.read_bytes().rstrip()
    for k in range(len(data)):
        for damaged in (data[:k], data[:k] + bytes([data[k] ^ 1]) + data[k + 1 :]):
            saved.write_bytes(damaged)
            if damaged.split() != data.split():
                with pytest.raises(InputError, match=r"cannot load .*ideal\.txt"):
                    load_ideal(saved)


def test_a_later_version_is_named(saved):
    saved.write_bytes(saved.read_bytes().replace(b"ideal 1", b"ideal 2"))
    with pytest.raises(InputError, match="version 2"):
        load_ideal(saved)


def test_nonsense_under_a_right_checksum_gives_a_value_or_our_error(saved):
    rng = random.Random(1)
    original = saved.read_text("utf-8").splitlines()[:-1]
    words = [*" ".join(original).split(), "", ",", "-1", "0", "9" * 30, "9" * 18, "the same", "²", "\0"]
    loaded = 0
    for _ in range(600):
        lines = [line.split() for line in original]
        for _ in range(rng.randint(1, 2)):
            line = rng.choice(lines)
            start = rng.randint(0, len(line))
            line[start : start + rng.choice([0, 1, 1, 9])] = rng.choices(words, k=rng.randrange(3))
        saved.write_text(with_checksum(map(" ".join, lines)), "utf-8")
        try:
            loaded += bool(repr(load_ideal(saved)))
        except AlgstatError:
            continue
    assert 0 < loaded < 600


def test_an_interrupted_save_leaves_the_old_file_alone(saved):
    before, other = saved.read_bytes(), RING.ideal(["x"])
    with pytest.raises(LimitExceeded), limits(seconds=0):
        save_ideal(other, saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="folder that exists"):
        save_ideal(RING.ideal([]), tmp_path / "missing" / "ideal")
